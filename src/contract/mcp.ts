import manifest from '../../package.json' with { type: 'json' }
import type { JsonObject } from './json.ts'

export const IMPLEMENTATION = { name: 'yesonce', version: manifest.version }
export const STATELESS_REVISION = '2026-07-28'
/** The revisions that begin with `initialize`, newest first. */
export const HANDSHAKE_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const

export const REVISION_KEY = 'io.modelcontextprotocol/protocolVersion'

/** The tools that every MCP endpoint adds. */
export const WAIT_TOOL = 'yesonce_wait'
export const HISTORY_TOOL = 'yesonce_history'

/** For clients that can set headers but not `_meta`, such as the bridge. */
export const RUN_HEADER = 'yesonce-run-id'
export const REQUESTER_HEADER = 'yesonce-on-behalf-of'

export const RPC_ERROR = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  headerMismatch: -32020,
  unsupportedRevision: -32022,
} as const

/** Text that a header cannot carry as it stands goes as base64. */
export function toHeaderValue(text: string): string {
  const isPlain = /^[\x21-\x7e](?:[\x20-\x7e]*[\x21-\x7e])?$/.test(text) && !text.startsWith('=?base64?')
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`
}

export function fromHeaderValue(value: string): string {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(value)?.[1]
  return encoded === undefined ? value : Buffer.from(encoded, 'base64').toString()
}

/** What the `Mcp-Name` header repeats, for the methods that have one. */
export function subjectOf(method: string, params: JsonObject | undefined): string | undefined {
  const subject = method === 'resources/read' ? params?.uri : params?.name
  const hasSubject = method === 'tools/call' || method === 'prompts/get' || method === 'resources/read'
  return hasSubject && typeof subject === 'string' ? subject : undefined
}

/** The headers that repeat a request of the stateless revision. */
export function routingHeaders(method: string, params: JsonObject | undefined): Record<string, string> {
  const subject = subjectOf(method, params)
  return { 'mcp-method': method, ...(subject !== undefined && { 'mcp-name': toHeaderValue(subject) }) }
}
