import { distance } from 'fastest-levenshtein'
import { YesonceError } from '../contract/errors.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Reason } from '../contract/verdict.ts'
import type { Action, Share } from '../core/action.ts'
import type { Call, ToolPolicy } from '../policy/types.ts'
import { totalWith } from '../store/limits.ts'
import type { Settings } from '../store/settings.ts'
import type { Tool } from '../tools/types.ts'
import type { Setup } from './gateway.ts'
import { unpinnedFloor } from './mcp/pins.ts'
import type { Scope } from './scope.ts'
import { approveEachFloor } from './switches.ts'

export interface KnownTool {
  tool: Tool
  rules: ToolPolicy
}

export type Judgement = Pick<Action, 'verdict' | 'limit_totals' | 'shares' | 'idempotent'>

export const UNKNOWN_TWIN: Reason = {
  kind: 'unknown_outcome',
  name: 'repeat',
  approval: 'before_call',
  text: 'The same call was sent before, and nobody knows yet whether it took effect. This could do it twice.',
}

export function findTool({ toolbox, policy }: Setup, name: string): KnownTool | undefined {
  const tool = toolbox.get(name)
  const rules = tool && policy.tool(name)
  return rules && { tool, rules }
}

/** Whether the tool would be a server's that has not listed its tools yet. */
export function awaitsServer({ toolbox }: Setup, name: string): boolean {
  return [...toolbox.servers.values()].some((server) => name.startsWith(`${server.name}__`) && !server.offers)
}

export function requireTool(setup: Setup, agent: string, name: string): KnownTool {
  const known = findTool(setup, name)
  if (known) return known
  if (awaitsServer(setup, name))
    throw new YesonceError('unavailable', `The server of ${name} has not answered yet. Try again shortly.`)
  const granted = setup.toolbox.list().filter((tool) => setup.policy.isGranted(agent, tool.name))
  const near = granted.find((tool) => distance(tool.name.toLowerCase(), name.toLowerCase()) <= 2)
  const fix = near ? `Did you mean "${near.name}"?` : 'GET /v1/tools lists those you may call.'
  throw new YesonceError('unknown_tool', `There is no tool named "${name}". ${fix}`)
}

/** What the gateway's own state adds to any verdict on this tool. */
export function standingFloors(
  settings: Settings,
  { tool, rules }: KnownTool,
  agent: string,
): (Reason | undefined)[] {
  return [
    approveEachFloor(settings, { agent, tool: tool.name }),
    rules.kind === 'mcp' ? unpinnedFloor(settings, tool) : undefined,
  ]
}

export function destinationFloor(tool: Tool, args: JsonObject): Reason | undefined {
  const objection = tool.vet(args)
  return objection && { kind: 'destination', name: objection.kind, approval: 'deny', text: objection.detail }
}

/** Checks a call's arguments, adds up its limits and gives its verdict. It changes no total. */
export async function judge(
  scope: Scope,
  known: KnownTool,
  call: Call,
  floors: (Reason | undefined)[],
): Promise<Judgement> {
  const { tx, directory, policy } = scope
  const { tool, rules } = known
  const args = call.arguments
  let destination: Reason | undefined
  // An agent learns nothing about a tool that it is not granted, such as its schema.
  if (policy.isGranted(call.agent, tool.name)) {
    let fault = rules.checkInput(args)
    destination = fault ? undefined : destinationFloor(tool, args)
    if (destination?.name === 'invalid') fault = destination.text
    if (fault) throw new YesonceError('invalid_arguments', fault)
  }

  let limit_totals: Action['limit_totals']
  let shares: Share[] | undefined
  for (const { name, bucket, amount, per } of rules.probeLimits(call)) {
    limit_totals ??= {}
    limit_totals[name] = null
    if (bucket === null || amount === null) continue
    limit_totals[name] = await totalWith(tx, bucket, tx.now - per, amount)
    shares = [...(shares ?? []), { bucket, amount, at: tx.now }]
  }
  const all = [destination, ...floors, ...standingFloors(tx.settings, known, call.agent)].filter(
    (floor) => floor !== undefined,
  )
  const verdict = rules.judge(call, { directory, limitTotals: limit_totals ?? {}, floors: all })
  const idempotent =
    (rules.entry.idempotent ?? (verdict.approval !== 'deny' && tool.isIdempotent(args))) || undefined
  return { verdict, limit_totals, shares, idempotent }
}

/** The call of a stored action, as rules see it now. */
export async function callOf({ tx }: Scope, action: Action): Promise<Call> {
  const run = action.run_id === null ? undefined : await tx.getRun(action.agent, action.run_id)
  const untrusted = action.untrusted === true || run?.untrusted === true
  const { agent, requester } = action
  return { arguments: action.arguments, agent, requester, run: { id: action.run_id, untrusted }, now: tx.now }
}
