import type { Proposal } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import type { Action } from '../core/action.ts'
import { actionId } from '../core/ids.ts'
import { type Draft, openAction } from '../core/open.ts'
import type { AgentCaller } from '../core/people.ts'
import { randomText } from '../store/random.ts'
import { recordAndDispatch } from './dispatch.ts'
import type { Gateway } from './gateway.ts'
import { type Judgement, judge, type KnownTool, requireTool, UNKNOWN_TWIN } from './judge.ts'
import { apply, waitingMark } from './record.ts'
import {
  actionOfKey,
  type CallKeys,
  hasUnknownTwin,
  idempotencyMark,
  keysOfCall,
  repeatedAction,
} from './repeats.ts'
import { mentionRun, requesterOf, requireRunning } from './run-state.ts'
import { type Scope, underPolicy } from './scope.ts'
import { pauseFloor } from './switches.ts'

export interface ProposeOptions {
  idempotencyKey?: string | undefined
  /** The action that this call undoes. */
  undoes?: string | undefined
}

let proposed = 0

/** Takes a call in. It resolves once the action is on disk: waiting, denied, or already on its way. */
export function propose(
  gateway: Gateway,
  caller: AgentCaller,
  proposal: Proposal,
  options: ProposeOptions = {},
): Promise<Action> {
  const { tool, arguments: args, run_id } = proposal
  const keys = keysOfCall(caller.name, run_id ?? null, caller.pinnedTo ?? proposal.on_behalf_of, tool, args)
  const { idempotencyKey } = options
  const keyMark =
    idempotencyKey === undefined ? undefined : idempotencyMark(caller.name, caller.pinnedTo, idempotencyKey)
  const wants = {
    run: run_id === undefined ? undefined : { agent: caller.name, id: run_id },
    marks: [keys.repeat, keys.unknown, waitingMark(caller.name), ...(keyMark ? [keyMark] : [])],
  }
  return underPolicy(
    gateway,
    async (scope) => {
      const { tx } = scope
      const replayed = keyMark && (await actionOfKey(tx, keyMark, tool, args))
      if (replayed) return (await apply(scope, replayed, { type: 'tick' })).action
      const action = await joinOrOpen(scope, caller, proposal, keys, options)
      if (keyMark) tx.putMark(keyMark, action.id)
      return action
    },
    wants,
  )
}

export async function joinOrOpen(
  scope: Scope,
  caller: AgentCaller,
  proposal: Proposal,
  keys: CallKeys,
  options: ProposeOptions,
): Promise<Action> {
  const { tx, loaded } = scope
  const { context, run_id = null } = proposal
  const agent = caller.name
  const knownRun = run_id === null ? undefined : await tx.getRun(agent, run_id)
  const requester = requesterOf(scope, caller, proposal.on_behalf_of, knownRun)
  if (!requester && loaded.config.agents[agent]?.requester === 'required') {
    throw new YesonceError('invalid_request', `${agent} must say who each call is for. Send on_behalf_of.`)
  }
  const hasUntrustedEvidence = context?.evidence?.some(({ untrusted }) => untrusted) === true
  const news = { requester, user_request: context?.user_request, untrusted: hasUntrustedEvidence }
  const run = run_id === null ? undefined : mentionRun(tx, { agent, id: run_id }, knownRun, news)

  const twin = await repeatedAction(tx, keys, options.idempotencyKey !== undefined)
  if (twin && (twin.status === 'rejected' || twin.requester?.name === requester?.name)) {
    return (await apply(scope, twin, { type: 'tick' })).action
  }
  // The run has named its requester since, so repeats must find the new action.
  if (twin) tx.putMark(keys.repeat, undefined)

  requireRunning(run, tx.now)
  const known = requireTool(scope, agent, proposal.tool)
  const untrusted = hasUntrustedEvidence || run?.untrusted === true
  const call = {
    arguments: proposal.arguments,
    agent,
    requester,
    run: { id: run_id, untrusted },
    now: tx.now,
  }
  const judgement = await judge(scope, known, call, [
    pauseFloor(tx.settings, { agent, tool: proposal.tool }),
    (await hasUnknownTwin(tx, keys)) ? UNKNOWN_TWIN : undefined,
  ])
  if (judgement.verdict.approval === 'before_call') await requireRoomToWait(scope, agent)
  const draft = draftOf(scope, known, judgement, {
    agent,
    run_id,
    requester,
    arguments: proposal.arguments,
    context,
    untrusted: untrusted || undefined,
    undoes: options.undoes,
  })
  return (await recordAndDispatch(scope, undefined, openAction(draft, tx.now, run?.deadline ?? null), keys))
    .action
}

type Request = Pick<
  Action,
  'agent' | 'run_id' | 'requester' | 'arguments' | 'context' | 'untrusted' | 'undoes'
>

export function draftOf(
  { tx, loaded }: Scope,
  { tool, rules }: KnownTool,
  judgement: Judgement,
  request: Request,
): Draft {
  const own = {
    id: actionId(tx.now, proposed++, randomText(6, 'hex')),
    tool: tool.name,
    kind: rules.kind,
    definition: tool.definition,
    redact: rules.entry.redact.length > 0 ? rules.entry.redact : undefined,
    salt: randomText(16),
    policy_version: loaded.policyVersion,
  }
  return Object.assign(own, request, judgement)
}

async function requireRoomToWait({ tx, loaded }: Scope, agent: string): Promise<void> {
  const most = loaded.config.limits.waiting_per_agent
  if (((await tx.getMark<number>(waitingMark(agent))) ?? 0) < most) return
  throw new YesonceError(
    'too_many',
    `${agent} already has ${most} actions waiting. Wait for decisions, or cancel some.`,
  )
}
