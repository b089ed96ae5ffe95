import { HISTORY_TOOL, WAIT_TOOL } from '../contract/mcp.ts'
import { PLACEHOLDER } from '../core/template.ts'
import type { ServerEntry } from './mcp-schema.ts'
import { type Path, type Problem, stringsIn, unknown } from './problems.ts'
import type { Config } from './schema.ts'
import { secretsNamedIn } from './secrets.ts'
import type { ToolEntry } from './tool-schema.ts'

/** The gateway frames each request itself, and cannot scrub a compressed answer. */
export const FRAMING_HEADER =
  /^(?:accept-encoding|connection|content-length|expect|keep-alive|te|transfer-encoding|upgrade)$/i
export const HEADER_NAME = /^(?!__proto__$)[\w!#$%&'*+.^`|~-]+$/
export const HEADER_VALUE = /^[\t\x20-\x7e]*$/
/** The groups are the origin, the path and the query. No placeholder can reach the origin. */
export const URL_TEMPLATE = /^(https?:\/\/[^/?#{}@\s]+)(\/[^?#]*)?(?:\?([^#]*))?(?:#.*)?$/i

/** Each tool and server describes a call that can be made. */
export function* checkCalls(config: Config): Generator<Problem> {
  for (const [name, { http, process }] of Object.entries(config.tools)) {
    const path = ['tools', name]
    if (name === WAIT_TOOL || name === HISTORY_TOOL)
      yield { path, text: "This is one of the gateway's own MCP tools. Rename it." }
    if (http) yield* checkHttp(http, [...path, 'http'])
    if (process?.command[0]?.match(PLACEHOLDER)) {
      yield {
        path: [...path, 'process', 'command', 0],
        text: 'The program must be fixed, with no placeholder.',
      }
    }
    const templates = {
      http: { url: http?.url, query: http?.query, body: http?.body },
      process: { command: process?.command },
    }
    for (const [at, text] of stringsIn(templates, path)) yield* checkTemplate(text, at, config)
  }
  for (const [name, server] of Object.entries(config.servers)) yield* checkServer(name, server, config)
}

function* checkTemplate(text: string, path: Path, config: Config): Generator<Problem> {
  for (const { 0: whole, 2: filter, index } of text.matchAll(PLACEHOLDER)) {
    if (filter && text[index - 1] !== '{') {
      yield { path, text: `${whole}: filters work only in summary, if_approved and if_denied.` }
    }
  }
  if (secretsNamedIn(text).some((name) => name in config.secrets)) {
    yield { path, text: 'Secrets are filled in only in headers, auth and env. Move it there.' }
  }
}

function* checkHttp(http: NonNullable<ToolEntry['http']>, path: Path): Generator<Problem> {
  if (!URL.canParse(URL_TEMPLATE.exec(http.url)?.[1] ?? '')) {
    yield {
      path: [...path, 'url'],
      text: 'Expected http:// or https:// and a fixed host, with no credentials. Placeholders go after the host.',
    }
  }
  if (http.body !== undefined && (http.method === 'GET' || http.method === 'HEAD')) {
    yield { path: [...path, 'body'], text: `A ${http.method} has no body. Use query.` }
  }
  if (http.auth && Object.keys(http.headers).some((name) => name.toLowerCase() === 'authorization')) {
    yield { path: [...path, 'auth'], text: 'Keep either auth or the Authorization header.' }
  }
  yield* checkHeaders(http.headers, [...path, 'headers'])
}

function* checkHeaders(headers: Record<string, string>, parent: Path): Generator<Problem> {
  const seen = new Set<string>()
  for (const [name, value] of Object.entries(headers)) {
    const path = [...parent, name]
    if (!HEADER_NAME.test(name)) yield { path, text: 'Expected a header name such as X-Api-Key.' }
    if (!HEADER_VALUE.test(value)) yield { path, text: 'Expected one line of ASCII.' }
    if (FRAMING_HEADER.test(name)) yield { path, text: 'The gateway decides this header itself. Remove it.' }
    if (seen.has(name.toLowerCase())) yield { path, text: 'This header is set twice. Remove one.' }
    seen.add(name.toLowerCase())
  }
}

function* checkServer(name: string, server: ServerEntry, config: Config): Generator<Problem> {
  const path = ['servers', name]
  if (/__|_$/.test(name)) {
    yield { path, text: 'Its tools are named SERVER__TOOL, so the name cannot hold "__" or end in "_".' }
  }
  if ((server.command === undefined) === (server.url === undefined)) {
    yield { path, text: 'Give either command, for a program, or url, for Streamable HTTP.' }
  }
  const [kind, strays] = server.url
    ? (['url', ['args', 'cwd', 'env']] as const)
    : (['command', ['headers']] as const)
  for (const key of strays) {
    if (Object.keys(server[key] ?? {}).length > 0) {
      yield { path: [...path, key], text: `A server with a ${kind} has no ${key}. Remove it.` }
    }
  }
  for (const [at, text] of stringsIn({ url: server.url, args: server.args }, path)) {
    if (secretsNamedIn(text).length > 0) {
      yield { path: at, text: 'Secrets are filled in only in headers and env. Move it there.' }
    }
  }
  if (server.url && /^https?:\/\/[^/?#]*@/.test(server.url)) {
    yield { path: [...path, 'url'], text: 'Credentials in the URL are not sent. Put them in headers.' }
  }
  yield* checkHeaders(server.headers, [...path, 'headers'])
  for (const agent of Object.keys(server.grants ?? {})) {
    if (!(agent in config.agents)) {
      yield { path: [...path, 'grants', agent], text: unknown('agent', agent, Object.keys(config.agents)) }
    }
  }
}
