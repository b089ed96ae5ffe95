import { isOpen } from '../contract/actions.ts'
import type { Action, Outcome, Outline } from './action.ts'
import { amend } from './amend.ts'
import { GATEWAY, type Person } from './people.ts'
import { belongsTo, mayDecide } from './quorum.ts'
import { RawJson } from './raw-json.ts'
import { endUnsent, eventOf, type Step, unchanged } from './step.ts'

export interface Finish {
  type: 'finish'
  actor: string
  outcome: Outcome
}

export interface Settle {
  type: 'settle'
  person: Person
  status: 'executed' | 'failed'
  message: string
}

/** Records what a dispatched call came to. A late answer still replaces an unknown outcome. */
export function finish(action: Action, { actor, outcome }: Finish, now: number): Step {
  const { result, truncated, detail } = outcome
  const lost = action.idempotent ? 'failed' : 'outcome_unknown'
  const status = outcome.status === 'lost' ? lost : outcome.status
  const addsResult = result !== undefined && action.result === undefined && !action.erased
  if (action.status === status && !addsResult) return unchanged(action)
  if (action.status === status) {
    const content = { result: new RawJson(result as string), truncated }
    return {
      action: { ...action, result, truncated },
      events: [eventOf(action, 'action.late_result', actor, { status }, content)],
    }
  }
  if (action.status !== 'executing' && action.status !== 'outcome_unknown') {
    const refusal = {
      code: 'not_pending',
      detail: `This action takes no result: it is ${action.status}.`,
    } as const
    if (action.dispatched_at === undefined || outcome.status === 'lost') return unchanged(action, refusal)
    // The answer contradicts what was recorded in its absence; an auditor needs both.
    const content = { result: result === undefined ? undefined : new RawJson(result) }
    return { action, events: [eventOf(action, 'action.late_result', actor, { status }, content)], refusal }
  }
  const content = {
    result: result === undefined ? undefined : new RawJson(result),
    truncated,
    reason: detail,
  }
  return {
    action: amend(action, { status, result, truncated, ending: detail, settled_at: now }),
    events: [eventOf(action, `action.${status}`, actor, undefined, content)],
  }
}

/** What was open when a backup was made may have been approved and sent since. */
export function restore(action: Action, now: number): Step {
  if (!isOpen(action.status)) return unchanged(action)
  const ending = 'The database was restored from a backup in which this action was open.'
  if (action.drill || action.kind === 'ask') return endUnsent(action, 'cancelled', GATEWAY, ending, now)
  return {
    action: { ...action, status: 'outcome_unknown', ending, settled_at: now },
    events: [eventOf(action, 'action.outcome_unknown', GATEWAY, { restored: true })],
  }
}

/** May this person review the call after it was made, or say what became of it? */
export function maySettle(action: Outline, person: Person): boolean {
  if (person.suspended) return false
  return mayDecide(action, person) || (action.stewards ?? []).some((group) => belongsTo(person, group))
}

export function settle(action: Action, { person, status, message }: Settle, now: number): Step {
  if (!maySettle(action, person)) {
    return unchanged(action, {
      code: 'forbidden',
      detail: 'Only an approver or owner of this call can settle it.',
    })
  }
  if (action.status !== 'outcome_unknown') {
    return unchanged(action, {
      code: 'not_pending',
      detail: `There is nothing to settle: it is ${action.status}.`,
    })
  }
  return {
    action: {
      ...action,
      status,
      ending: undefined,
      settlement: { by: person.name, message },
      settled_at: now,
    },
    events: [
      eventOf(action, `action.${status}`, person.name, { settled: true, roles: person.roles }, { message }),
    ],
  }
}
