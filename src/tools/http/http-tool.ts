import { URL_TEMPLATE } from '../../config/check-calls.ts'
import type { Secrets } from '../../config/schema.ts'
import { fillSecrets, secretsNamedIn } from '../../config/secrets.ts'
import type { ToolEntry } from '../../config/tool-schema.ts'
import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import type { Mechanics, ToolContext } from '../context.ts'
import { Refusal } from '../objection.ts'
import {
  fill,
  parseTemplate,
  parseTypedTemplate,
  schemaOfPlaceholders,
  type Template,
} from '../placeholders.ts'
import { encodeComponent, encodeHeader, encodePairs, encodeSegment, refuseMethodOverride } from './encode.ts'
import { type BuildRequest, isReadOnly, overHttp } from './mechanics.ts'
import { foreignSecret } from './origins.ts'

type HttpEntry = NonNullable<ToolEntry['http']>

const CONTENT_TYPES = { json: 'application/json', form: 'application/x-www-form-urlencoded' }

function parseUrl(url: string): { origin: string; path: Template; search: Template } {
  const [, authority = '', path, search = ''] = URL_TEMPLATE.exec(url) ?? []
  if (!URL.canParse(authority))
    throw new Error(`${url} must start with http:// or https:// and a fixed host.`)
  const encoded = (text: string): Template => {
    const { literals, paths } = parseTemplate(text)
    return {
      literals: literals.map((literal) => literal.replace(/[^\x21-\x7e]+/g, encodeURIComponent)),
      paths,
    }
  }
  return { origin: new URL(authority).origin, path: encoded(path ?? '/'), search: encoded(search) }
}

/** Secrets are filled into the configured text only, before any argument is near it. */
function parseHeaders(
  http: HttpEntry,
  secrets: Secrets,
): { name: string; shown: Template; sent: Template }[] {
  const headers = Object.entries(http.headers).map(([name, text]) => {
    const shown = parseTemplate(text)
    const literals = shown.literals.map((literal) => fillSecrets(literal, secrets))
    return { name: name.toLowerCase(), shown, sent: { ...shown, literals } }
  })
  if (!http.auth) return headers
  const { username, password } = http.auth
  const pair = Buffer.from(`${fillSecrets(username, secrets)}:${fillSecrets(password, secrets)}`)
  const shownPassword = password === '' || secretsNamedIn(password).length > 0 ? password : '(password)'
  const constant = (text: string): Template => ({ literals: [text], paths: [] })
  const shown = constant(`Basic base64(${username}:${shownPassword})`)
  return [...headers, { name: 'authorization', shown, sent: constant(`Basic ${pair.toString('base64')}`) }]
}

function encodeBody(body: Json | undefined, encoding: HttpEntry['encoding']): string | null {
  if (body === undefined) return null
  if (encoding === 'json') return JSON.stringify(body)
  if (isJsonObject(body)) return encodePairs(body, encoding)
  throw new Refusal('invalid', 'The body of a form must be an object.')
}

/** `hasInput`: the entry's schema says which arguments are required; without one, every placeholder is. */
export function httpTool(http: HttpEntry, hasInput: boolean, context: ToolContext): Mechanics {
  const { method, encoding } = http
  const { origin, path, search } = parseUrl(http.url)
  const headers = parseHeaders(http, context.secrets)
  const query = http.query && parseTypedTemplate(http.query, hasInput)
  const body = http.body === undefined ? undefined : parseTypedTemplate(http.body, hasInput)

  const credentials = [...Object.values(http.headers), ...Object.values(http.auth ?? {})]
  const denial = foreignSecret(credentials.flatMap(secretsNamedIn), origin, context.secrets)
  const textual = [...path.paths, ...search.paths, ...headers.flatMap(({ shown }) => shown.paths)]
  const placed = new Set([...textual, ...(query?.paths ?? [])])
  const restInQuery = !body && (isReadOnly(method) || method === 'DELETE')
  const fixedKeys = [
    ...new URLSearchParams(search.literals.join('')).keys(),
    ...Object.keys(http.query ?? {}),
  ]
  const fixed = new Set(fixedKeys.map((key) => key.replace(/\[.*/, '').toLowerCase()))

  function restOf(args: JsonObject): JsonObject {
    const rest =
      placed.size === 0 ? args : Object.fromEntries(Object.entries(args).filter(([key]) => !placed.has(key)))
    const keys = Object.keys(rest)
    refuseMethodOverride(keys)
    // Many servers merge the query and the body into one set of parameters.
    const clash = fixed.size > 0 && keys.find((key) => fixed.has(key.toLowerCase()))
    if (clash) throw new Refusal('invalid', `The tool sets the parameter "${clash}" itself. Leave it out.`)
    return rest
  }

  function queryOf(args: JsonObject): string {
    let fields = query?.fill(args) as JsonObject | undefined
    if (restInQuery) fields = { ...fields, ...restOf(args) }
    const own = fill(search, args, encodeComponent)
    const added = fields ? encodePairs(fields, encoding) : ''
    return own && added ? `${own}&${added}` : own || added
  }

  const build: BuildRequest = (args, reveal) => {
    if (denial) throw denial
    const payload = restInQuery ? null : encodeBody(body ? body.fill(args) : restOf(args), encoding)
    const filled: Record<string, string> = { 'user-agent': 'yesonce' }
    if (payload !== null) filled['content-type'] = CONTENT_TYPES[encoding]
    for (const { name, shown, sent } of headers)
      filled[name] = fill(reveal ? sent : shown, args, encodeHeader)
    const route = fill(path, args, encodeSegment)
    const parameters = queryOf(args)
    return {
      origin,
      path: parameters ? `${route}?${parameters}` : route,
      method,
      headers: filled,
      body: payload,
    }
  }

  return {
    inputSchema: schemaOfPlaceholders(textual, [...(query?.paths ?? []), ...(body?.paths ?? [])]),
    isIdempotent: () => isReadOnly(method),
    ...overHttp(build, context),
  }
}
