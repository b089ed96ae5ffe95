import type { IncomingHttpHeaders } from 'node:http'
import { classifyInboundRequest } from '@modelcontextprotocol/server'
import type { Json, JsonObject } from '../../contract/json.ts'
import {
  fromHeaderValue,
  HANDSHAKE_REVISIONS,
  RPC_ERROR,
  STATELESS_REVISION,
  subjectOf,
} from '../../contract/mcp.ts'
import { RpcError } from './rpc-error.ts'

export interface Message {
  /** Undefined for a notification. */
  id: string | number | undefined
  /** Undefined for a response, which the gateway never asks for. */
  method: string | undefined
  params: JsonObject
  isStateless: boolean
}

function requireRevision(requested: string | undefined, supported: readonly string[]): void {
  if (requested === undefined || supported.includes(requested)) return
  const data = { supported: [STATELESS_REVISION, ...HANDSHAKE_REVISIONS], requested }
  throw new RpcError(RPC_ERROR.unsupportedRevision, `Unsupported protocol version: ${requested}`, 400, data)
}

/** What stands between the client and the gateway may have judged the request by its headers. */
function requireRoutingHeaders(
  method: string,
  params: JsonObject,
  headers: Record<string, string | undefined>,
): void {
  const subject = subjectOf(method, params)
  const name = headers['mcp-name']
  const isNamed = subject === undefined || (name !== undefined && fromHeaderValue(name) === subject)
  if (isNamed && headers['mcp-method'] && headers['mcp-protocol-version']) return
  const detail = 'The headers MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat what the body says.'
  throw new RpcError(RPC_ERROR.headerMismatch, detail, 400)
}

/** The one JSON-RPC message of a POST, in whichever revision. */
export function readMessage(body: unknown, all: IncomingHttpHeaders): Message {
  if (Array.isArray(body)) {
    throw new RpcError(RPC_ERROR.invalidRequest, 'Batches are not accepted. Send one message a request.', 400)
  }
  const headers = all as Record<string, string | undefined>
  const route = classifyInboundRequest({
    httpMethod: 'POST',
    body,
    protocolVersionHeader: headers['mcp-protocol-version'],
    mcpMethodHeader: headers['mcp-method'],
  })
  if (route.kind === 'reject')
    throw new RpcError(route.code, route.message, route.httpStatus, route.data as Json)
  const { id, method, params = {} } = body as Partial<Message>
  if (route.kind === 'modern') {
    requireRevision(route.classification.revision, [STATELESS_REVISION])
    if (id !== undefined) requireRoutingHeaders(method as string, params, headers)
  } else if (method !== 'initialize') {
    requireRevision(headers['mcp-protocol-version'], HANDSHAKE_REVISIONS)
  }
  return { id, method, params, isStateless: route.kind === 'modern' }
}
