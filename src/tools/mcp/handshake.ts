import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import { HANDSHAKE_REVISIONS, IMPLEMENTATION, STATELESS_REVISION } from '../../contract/mcp.ts'
import { hashOf } from '../../core/hash.ts'
import { isTooDeep } from '../../core/json-text.ts'
import type { Scrub } from '../scrub.ts'
import type { Offer } from '../types.ts'
import type { Reply, Rpc } from './rpc.ts'

/** Long enough for a server that `npx` must download first. */
const PATIENT = { timeout: 60_000 }
const MOST_PAGES = 1000

function resultOf(reply: Reply, method: string, scrub: Scrub): JsonObject {
  if ('cause' in reply) throw new Error(reply.cause)
  if (isTooDeep(reply.json)) throw new Error(`its answer to ${method} is nested too deeply`)
  if (reply.kind === 'error') throw new Error(`it refused ${method}: ${JSON.stringify(reply.value.message)}`)
  return JSON.parse(scrub(reply.json)) as JsonObject
}

/** `initialize` comes first because some older servers exit on any other first message. Returns the capabilities. */
export async function shakeHands(rpc: Rpc, scrub: Scrub): Promise<JsonObject> {
  const hello = { protocolVersion: HANDSHAKE_REVISIONS[0], capabilities: {}, clientInfo: IMPLEMENTATION }
  const reply = await rpc.request('initialize', hello, PATIENT)
  if (reply.kind === 'error' || reply.kind === 'refused') {
    rpc.revision = STATELESS_REVISION
    const discovered = await rpc.request('server/discover', {}, PATIENT)
    if (discovered.kind === 'result') return capabilitiesOf(resultOf(discovered, 'server/discover', scrub))
  }
  const result = resultOf(reply, 'initialize', scrub)
  rpc.revision = HANDSHAKE_REVISIONS.find((revision) => revision === result.protocolVersion)
  if (!rpc.revision)
    throw new Error(`it speaks the unknown revision ${JSON.stringify(result.protocolVersion)}`)
  await rpc.notify('notifications/initialized')
  return capabilitiesOf(result)
}

function capabilitiesOf({ capabilities }: JsonObject): JsonObject {
  return isJsonObject(capabilities) ? capabilities : {}
}

/** Every page of the server's tools, by name. Of two with one name, the first counts. */
export async function listOffers(rpc: Rpc, scrub: Scrub): Promise<Map<string, Offer>> {
  const offers = new Map<string, Offer>()
  let params: JsonObject = {}
  for (let page = 0; page < MOST_PAGES; page++) {
    const { tools, nextCursor } = resultOf(
      await rpc.request('tools/list', params, PATIENT),
      'tools/list',
      scrub,
    )
    if (!Array.isArray(tools)) throw new Error('its answer to tools/list holds no list of tools')
    for (const descriptor of tools) {
      if (!isJsonObject(descriptor) || typeof descriptor.name !== 'string') continue
      const { name } = descriptor
      if (!offers.has(name)) offers.set(name, { name, descriptor, pin: hashOf(descriptor) })
    }
    if (!nextCursor) return offers
    params = { cursor: nextCursor }
  }
  throw new Error(`its list of tools has more than ${MOST_PAGES} pages`)
}
