import type { FastifyRequest } from 'fastify'
import { z } from 'zod'
import { contextSchema, identifier } from '../../contract/actions.ts'
import { isJsonObject } from '../../contract/json.ts'
import { fromHeaderValue, REQUESTER_HEADER, RUN_HEADER } from '../../contract/mcp.ts'
import type { AgentCaller } from '../../core/people.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { validate } from '../input.ts'
import type { Announcer } from './announcer.ts'
import type { Cancellations } from './cancellations.ts'
import type { Message } from './message.ts'
import type { Responder } from './responder.ts'

/** One request to an MCP endpoint, from an agent whose token was good. */
export interface Visit {
  gateway: Gateway
  announcer: Announcer
  cancellations: Cancellations
  caller: AgentCaller
  /** Undefined on the shared endpoint. */
  server: string | undefined
  request: FastifyRequest
  responder: Responder
}

export interface Asked extends Visit {
  message: Message
}

/** JSON text. */
export type Answer = { result: string } | { error: string }

const PREFIX = 'yesonce/'
const extrasSchema = z.strictObject({
  run_id: identifier.optional(),
  on_behalf_of: identifier.optional(),
  idempotency_key: z.string().min(1).max(512).optional(),
  context: contextSchema.optional(),
})
type Extras = z.infer<typeof extrasSchema>

/** What REST takes beside the arguments. A header wins, since whoever set the client up chose it. */
export function extrasOf({ message, request: { headers } }: Asked): Extras {
  const meta = message.params._meta
  const given: [string, unknown][] = []
  if (isJsonObject(meta)) {
    for (const key in meta) if (key.startsWith(PREFIX)) given.push([key.slice(PREFIX.length), meta[key]])
  }
  if (headers[RUN_HEADER]) given.push(['run_id', fromHeaderValue(String(headers[RUN_HEADER]))])
  if (headers[REQUESTER_HEADER])
    given.push(['on_behalf_of', fromHeaderValue(String(headers[REQUESTER_HEADER]))])
  return given.length === 0
    ? {}
    : validate(extrasSchema, Object.fromEntries(given), `What _meta says under "${PREFIX}"`)
}
