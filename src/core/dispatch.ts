import type { JsonObject } from '../contract/json.ts'
import type { Action } from './action.ts'
import { amend } from './amend.ts'
import { canonical } from './hash.ts'
import { verdictFacts, whyDenied } from './open.ts'
import { type Directory, GATEWAY } from './people.ts'
import { meetsDemands, voters } from './quorum.ts'
import { endUnsent, eventOf, type Step, unchanged } from './step.ts'
import { tighten, type Verdict } from './verdict.ts'

interface CurrentTool {
  definition: string
  verdict: Verdict
  timeout: number
  policy_version: string
}

/** How things stand at the moment of sending. */
export interface Clearance {
  /** Null if the tool is gone, and `unknown` while its server has yet to say. */
  current: CurrentTool | 'unknown' | null
  directory: Directory
  /** A pause holds the call back. */
  held: boolean
}

export interface Release extends Clearance {
  type: 'release'
}

export interface Claim extends Clearance {
  type: 'claim'
  arguments: JsonObject
  /** Names this attempt. */
  key?: string | undefined
}

/** Checks an approved action again and, unless its agent runs it, uses the approval up. */
export function release(action: Action, command: Release, now: number): Step {
  if (action.status !== 'approved') return unchanged(action)
  const objection = recheck(action, command, now)
  if (objection) return objection
  return command.held || action.kind === 'caller'
    ? unchanged(action)
    : spendApproval(action, command, GATEWAY, now)
}

export function claim(action: Action, command: Claim, now: number): Step {
  const refuse = (step: Step, detail: string): Step => ({
    ...step,
    refusal: { code: 'approval_required', detail },
  })
  if (action.kind !== 'caller')
    return refuse(unchanged(action), `The gateway runs ${action.tool}; it cannot be claimed.`)
  if (canonical(command.arguments) !== canonical(action.arguments)) {
    return refuse(
      unchanged(action),
      "These are not the action's arguments. Read it again: a person may have edited them.",
    )
  }
  if (action.status === 'executing' && command.key !== undefined && command.key === action.claim) {
    return unchanged(action)
  }
  const step = action.status === 'approved' ? recheck(action, command, now) : unchanged(action)
  if (step)
    return refuse(
      step,
      `Do not run it: there is no approval to claim, as the action is ${step.action.status}.`,
    )
  if (command.held) return refuse(unchanged(action), 'Do not run it: an operator has paused this call.')
  return spendApproval({ ...action, claim: command.key }, command, action.agent, now)
}

/** Votes must meet the recorded demands and today's, from people who still qualify. */
function recheck(action: Action, { current, directory }: Clearance, now: number): Step | undefined {
  if (action.drill) return endUnsent(action, 'cancelled', GATEWAY, 'It was a drill.', now)
  if (current === 'unknown') return unchanged(action)
  if (current?.definition !== action.definition) {
    return endUnsent(
      action,
      'cancelled',
      GATEWAY,
      `${action.tool} was changed or removed after the request.`,
      now,
    )
  }
  if (current.verdict.approval === 'deny')
    return endUnsent(action, 'denied', GATEWAY, whyDenied(current.verdict), now)
  const verdict = tighten(action.verdict, current.verdict)
  const judged = verdict === action.verdict ? action : { ...action, verdict }
  if (meetsDemands(judged, voters(judged, directory))) return undefined
  if (!meetsDemands(judged, [...directory.values()])) {
    return endUnsent(action, 'denied', GATEWAY, 'Nobody is left who could approve it.', now)
  }
  const facts = { policy_version: current.policy_version, ...verdictFacts(verdict) }
  return {
    action: { ...judged, status: 'pending_approval' },
    events: [eventOf(action, 'action.reopened', GATEWAY, facts)],
  }
}

function spendApproval(action: Action, { current, directory }: Clearance, actor: string, now: number): Step {
  const { timeout, policy_version, verdict: today } = current as CurrentTool
  const judged = amend(action, { verdict: tighten(action.verdict, today) })
  const approved_by = voters(judged, directory).map(({ name }) => name)
  return {
    action: amend(judged, { status: 'executing', approved_by, dispatched_at: now, deadline: now + timeout }),
    events: [
      eventOf(action, 'action.dispatched', actor, { digest: action.digest, approved_by, policy_version }),
    ],
  }
}
