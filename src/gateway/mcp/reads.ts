import { unescape as percentDecode } from 'node:querystring'
import { matcherOf } from '../../config/entries.ts'
import type { ServerEntry } from '../../config/mcp-schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import type { AgentCaller } from '../../core/people.ts'
import type { Relayed } from '../../tools/types.ts'
import type { Gateway, Setup } from '../gateway.ts'
import { mentionRun, requesterOf } from '../run-state.ts'
import { underPolicy } from '../scope.ts'
import { pauseOn } from '../switches.ts'

type Grant = NonNullable<ServerEntry['grants']>[string]
type Kind = 'resources' | 'prompts'

export interface Reader {
  caller: AgentCaller
  server: string
  run_id?: string | undefined
  on_behalf_of?: string | undefined
}

export interface Read {
  method: 'resources/read' | 'prompts/get' | 'completion/complete'
  kind: Kind
  /** The URI or the prompt's name. */
  subject: string
  /** Just what the server is sent. */
  params: JsonObject
}

export const LISTS = {
  'resources/list': { kind: 'resources', member: 'resources', key: 'uri' },
  'resources/templates/list': { kind: 'resources', member: 'resourceTemplates', key: 'uriTemplate' },
  'prompts/list': { kind: 'prompts', member: 'prompts', key: 'name' },
} as const

export function grantOf({ loaded }: Setup, agent: string, server: string): Grant | undefined {
  const grants = loaded.config.servers[server]?.grants
  return grants && Object.hasOwn(grants, agent) ? grants[agent] : undefined
}

/** A server would resolve `docs/../keys`, however it is spelt, after the pattern `docs/*` had matched it. */
function climbs(uri: string): boolean {
  return /\p{Cc}|(?:^|[/\\:=])\.\.\s*(?:[/\\?#;&]|$)/u.test(percentDecode(percentDecode(uri)))
}

function covers(grant: Grant | undefined, kind: Kind, subject: Json | undefined): boolean {
  if (!grant || typeof subject !== 'string' || (kind === 'resources' && climbs(subject))) return false
  return grant[kind].some((pattern) => matcherOf(pattern)(subject))
}

function relay({ toolbox }: Setup, server: string, method: string, params: JsonObject): Promise<Relayed> {
  const upstream = toolbox.servers.get(server)
  if (!upstream) throw new YesonceError('not_found', `The server ${server} is no longer configured.`)
  return upstream.relay(method, params)
}

/** One page of a server's resources, templates or prompts, less those that the agent is not granted. */
export async function listGranted(
  gateway: Gateway,
  { caller, server }: Reader,
  method: keyof typeof LISTS,
  cursor?: string,
): Promise<Relayed> {
  const { kind, member, key } = LISTS[method]
  const grant = grantOf(gateway, caller.name, server)
  if (!grant?.[kind].length) return { result: JSON.stringify({ [member]: [] }) }
  const answer = await relay(gateway, server, method, cursor === undefined ? {} : { cursor })
  if ('error' in answer) return answer
  const { [member]: all, nextCursor } = JSON.parse(answer.result) as JsonObject
  const granted = (Array.isArray(all) ? all : []).filter(
    (item) => isJsonObject(item) && covers(grant, kind, item[key]),
  )
  return { result: JSON.stringify({ [member]: granted, nextCursor }) }
}

/** The read, or its refusal, is on disk before the server hears of it. */
export async function readGranted(
  gateway: Gateway,
  reader: Reader,
  { method, kind, subject, params }: Read,
): Promise<Relayed> {
  const { caller, server, run_id } = reader
  const agent = caller.name
  const refusal = await underPolicy(gateway, async (scope) => {
    const { tx } = scope
    const grant = grantOf(scope, agent, server)
    const pause = pauseOn(tx.settings, { agent, tool: `${server}__` })
    const why = covers(grant, kind, subject)
      ? pause && `${pause.by} has paused ${pause.target || 'all calls'}.`
      : `${agent} is not granted this. See servers.${server}.grants.${agent}.${kind} in the configuration.`
    const known = run_id === undefined ? undefined : await tx.getRun(agent, run_id)
    const requester = requesterOf(scope, caller, reader.on_behalf_of, known)
    if (run_id !== undefined && !why) {
      mentionRun(tx, { agent, id: run_id }, known, { requester, untrusted: grant?.untrusted === true })
    }
    const facts = { agent, server, method, run_id, requester: requester?.name }
    tx.log({ type: why ? 'server.read_refused' : 'server.read', actor: agent, facts, content: { params } })
    return why
  })
  if (refusal) throw new YesonceError('forbidden', refusal)
  return relay(gateway, server, method, params)
}
