import type { FastifyReply, FastifyRequest } from 'fastify'
import { HTTP_STATUS, YesonceError } from '../../contract/errors.ts'
import { isJsonObject } from '../../contract/json.ts'
import { RPC_ERROR } from '../../contract/mcp.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { authenticate } from '../../identity/authenticate.ts'
import { readJson } from '../input.ts'
import { Announcer } from './announcer.ts'
import { Cancellations } from './cancellations.ts'
import { requireOwnHost } from './hosts.ts'
import { readMessage } from './message.ts'
import { answerRequest } from './methods.ts'
import { Responder } from './responder.ts'
import { RpcError } from './rpc-error.ts'
import type { Visit } from './visit.ts'

function toRpcError({ gateway, responder }: Visit, error: unknown): RpcError {
  if (error instanceof RpcError) return error
  if (!(error instanceof YesonceError)) {
    gateway.log.error({ err: error }, 'An MCP request failed unexpectedly')
    return new RpcError(RPC_ERROR.internal, 'The gateway met an error of its own. Its log says more.')
  }
  const { code, message } = error
  if (responder.id === null) return new RpcError(RPC_ERROR.parse, message, HTTP_STATUS[code], { code })
  return new RpcError(HTTP_STATUS[code] < 500 ? RPC_ERROR.invalidParams : RPC_ERROR.internal, message, 200, {
    code,
  })
}

async function post(visit: Visit): Promise<void> {
  const { gateway, request, responder, cancellations } = visit
  const body = readJson(gateway, request).value
  const id = isJsonObject(body) ? body.id : undefined
  if (typeof id === 'string' || typeof id === 'number') responder.id = id
  const message = readMessage(body, request.headers)
  const asked = { ...visit, message }
  if (message.method === 'notifications/cancelled') await cancellations.announce(asked)
  // Without an id nothing runs, whatever the method.
  if (message.id === undefined || message.method === undefined) return
  const answer = await answerRequest(asked)
  if (!answer) responder.keepAlive()
  else if ('error' in answer) responder.answer('error', answer.error)
  else responder.answer('result', answer.result)
}

async function get(visit: Visit): Promise<void> {
  const { announcer, responder, request } = visit
  if (!request.headers.accept?.includes('text/event-stream')) {
    responder.raw.setHeader('allow', 'POST')
    throw new RpcError(
      RPC_ERROR.invalidRequest,
      'This is an MCP endpoint. POST to it, or accept text/event-stream.',
      405,
    )
  }
  await announcer.listen(visit, {}, () => responder.keepAlive())
}

/**
 * Streamable HTTP for every revision. The SDK classifies each message, but its handler is not used: it rounds
 * long numbers, runs batches, and costs more than the gate itself.
 */
export function endpointOf(
  gateway: Gateway,
): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  const announcer = new Announcer(gateway)
  const cancellations = new Cancellations()
  return async (request, reply) => {
    requireOwnHost(gateway.loaded, request.headers)
    const caller = await authenticate(gateway, request)
    if (caller.kind !== 'agent') throw new YesonceError('forbidden', "This needs an agent's token.")
    const { server } = request.params as { server?: string }
    if (server !== undefined && !Object.hasOwn(gateway.loaded.config.servers, server)) {
      throw new YesonceError(
        'not_found',
        'No server of this name is configured. /mcp serves all of your tools.',
      )
    }
    const responder = new Responder(reply.hijack().raw, request.headers.accept)
    const visit = { gateway, announcer, cancellations, caller, server, request, responder }
    try {
      // DELETE ends a session, of which nothing is kept.
      if (request.method === 'POST') await post(visit)
      else if (request.method === 'GET') await get(visit)
    } catch (thrown) {
      const error = toRpcError(visit, thrown)
      responder.answer('error', error.json, error.status)
    }
    responder.endWithoutAnswer()
  }
}
