import { unescape as percentDecode } from 'node:querystring'
import { FRAMING_HEADER, HEADER_NAME, HEADER_VALUE } from '../../config/check-calls.ts'
import { fillSecrets, secretsNamedIn } from '../../config/secrets.ts'
import type { ToolEntry } from '../../config/tool-schema.ts'
import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import { isJson, membersOf, parseObject } from '../../core/json-text.ts'
import type { Mechanics, ToolContext } from '../context.ts'
import { Refusal } from '../objection.ts'
import { hasDotSegment, refuseMethodOverride } from './encode.ts'
import { type BuildRequest, isReadOnly, overHttp } from './mechanics.ts'
import { foreignSecret, includesOrigin } from './origins.ts'

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']
/** They make a server act on another host, path or method than the one that rules and people saw. */
const REROUTING =
  /^(?:host|forwarded|x-forwarded-.*|x-(?:original|rewrite)-ur[il]|x-(?:http-)?(?:method|host)(?:-override)?)$/

const invalid = (detail: string): Refusal => new Refusal('invalid', detail)

function urlOf(url: Json | undefined): URL {
  if (typeof url !== 'string' || !URL.canParse(url)) throw invalid('"url" must be a whole URL.')
  const parsed = new URL(url)
  if (parsed.username || parsed.password)
    throw invalid('"url" cannot hold credentials. Send them in a header.')
  const written = /^https?:\/\/[^/?#]+([^?#]*)/i.exec(url)?.[1]
  // The URL parser would resolve these, and send another path than the one that a rule read.
  if (written === undefined || /[\\\p{Cc}]| $/u.test(url) || hasDotSegment(percentDecode(written))) {
    throw invalid(
      '"url" must be a plain http or https URL, with no backslash, line break, "." or ".." segment.',
    )
  }
  refuseMethodOverride(parsed.searchParams.keys())
  return parsed
}

/** The names of a body's fields, whether the server reads it as JSON or as a form. */
function fieldsOf(body: Json): Iterable<string> {
  if (typeof body !== 'string') return isJsonObject(body) ? Object.keys(body) : []
  const json = parseObject(body)
  return json ? Object.keys(json) : new URLSearchParams(body).keys()
}

/** Only one spelling, so that a rule on `args.method == "DELETE"` cannot be missed. */
function methodOf(method: Json | undefined): string {
  if (typeof method === 'string' && METHODS.includes(method)) return method
  throw invalid(`"method" must be one of ${METHODS.join(', ')}.`)
}

function headersOf(given: Json | undefined): Map<string, string> {
  const fields: unknown = typeof given === 'string' && isJson(given) ? JSON.parse(given) : given || {}
  if (!isJsonObject(fields)) throw invalid('"headers" must be an object, or the JSON text of one.')
  const headers = new Map<string, string>()
  for (const [key, value] of Object.entries(fields)) {
    const name = key.toLowerCase()
    if (!HEADER_NAME.test(name) || typeof value !== 'string' || !HEADER_VALUE.test(value)) {
      throw invalid(
        `The header ${JSON.stringify(key)} needs a plain name, and one line of ASCII as its value.`,
      )
    }
    // Servers of the CGI kind read an underscore as a hyphen.
    if (REROUTING.test(name.replaceAll('_', '-')))
      throw new Refusal('denied', `A proxied call may not set the header ${key}.`)
    headers.set(name, value)
  }
  const written = typeof given === 'string' ? membersOf(given).length : Object.keys(fields).length
  if (headers.size < written) throw invalid('"headers" names a header twice.')
  return headers
}

function inputSchemaOf(origins: string[], secrets: string[]): JsonObject {
  const names = secrets.map((name) => `secret:${name}`).join(', ')
  return {
    type: 'object',
    required: ['url', 'method'],
    additionalProperties: false,
    properties: {
      url: { type: 'string', description: `A URL at ${origins.join(' or ')}` },
      method: { type: 'string', enum: METHODS },
      headers: {
        anyOf: [{ type: 'object', additionalProperties: { type: 'string' } }, { type: 'string' }],
        description: `An object or its JSON text.${names && ` The gateway fills in ${names}.`}`,
      },
      body: { description: 'Text is sent as it stands, any other value as JSON.' },
    },
  }
}

export function proxyTool(proxy: NonNullable<ToolEntry['proxy']>, context: ToolContext): Mechanics {
  const build: BuildRequest = ({ url, method, headers, body = null, ...rest }, reveal) => {
    const [stray] = Object.keys(rest)
    if (stray !== undefined)
      throw invalid(`${JSON.stringify(stray)} is none of url, method, headers and body.`)
    const { origin, pathname, search } = urlOf(url)
    if (!includesOrigin(proxy.origins, origin)) {
      throw new Refusal('denied', `${origin} is not among this tool's origins: ${proxy.origins.join(', ')}.`)
    }
    const given = headersOf(headers)
    const named = [...given.values()].flatMap(secretsNamedIn)
    const unlisted = named.find((name) => !proxy.secrets.includes(name))
    if (unlisted) throw new Refusal('denied', `This tool may not use a secret named ${unlisted}.`)
    const denial = foreignSecret(named, origin, context.secrets)
    if (denial) throw denial

    refuseMethodOverride(fieldsOf(body))
    const filled: Record<string, string> = { 'user-agent': 'yesonce' }
    const isText = body === null || typeof body === 'string'
    if (!isText) filled['content-type'] = 'application/json'
    for (const [name, value] of given) {
      if (FRAMING_HEADER.test(name) || name === 'idempotency-key') continue
      filled[name] = reveal ? fillSecrets(value, context.secrets) : value
    }
    const payload = isText ? body : JSON.stringify(body)
    return { origin, path: pathname + search, method: methodOf(method), headers: filled, body: payload }
  }

  return {
    inputSchema: inputSchemaOf(proxy.origins, proxy.secrets),
    isIdempotent: ({ method }) => typeof method === 'string' && isReadOnly(method),
    ...overHttp(build, context),
  }
}
