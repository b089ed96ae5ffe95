import type { Action, Escalation } from './action.ts'
import { type Decide, decide } from './decide.ts'
import { type Claim, claim, type Release, release } from './dispatch.ts'
import { type Finish, finish, restore, type Settle, settle } from './outcome.ts'
import { GATEWAY } from './people.ts'
import { andThen, endUnsent, eventOf, isUnsent, type Step, unchanged } from './step.ts'

/** Time for the sender to record its own timeout before any node calls the answer lost. */
const GRACE = 1500

interface Escalate {
  type: 'escalate'
  actor: string
  escalation?: Escalation | undefined
  watchers?: string[] | undefined
  note?: string | undefined
}

export type Command =
  | Decide
  | Release
  | Claim
  | Finish
  | Settle
  | Escalate
  | { type: 'cancel'; actor: string; why: string }
  | { type: 'expire'; actor: string; why: string }
  | { type: 'tick' }
  | { type: 'restore' }

/** When time alone will change this action. */
export function dueAt(action: Action): number | null {
  if (isUnsent(action)) return action.expires_at
  return action.status === 'executing' ? (action.deadline as number) + GRACE : null
}

/**
 * The life of an action. Commit the step before answering or sending, or a crash could send twice.
 * The clock is applied first, so no command can outrun a deadline.
 */
export function transition(action: Action, command: Command, now: number): Step {
  if (command.type === 'finish') return finish(action, command, now)
  if (command.type === 'restore') return restore(action, now)
  const step = andThen(lapse(action, now), (current) => obey(current, command, now))
  if (!step.refusal) return step
  const facts = { code: step.refusal.code }
  if (command.type === 'decide') {
    const { by, decision, via } = command
    step.events.push(eventOf(action, 'decision.refused', by, { ...facts, decision, via }))
  } else if (command.type === 'claim') {
    step.events.push(eventOf(action, 'claim.refused', action.agent, facts))
  }
  return step
}

function lapse(action: Action, now: number): Step {
  const due = dueAt(action)
  if (due === null || now < due) return unchanged(action)
  if (action.status === 'executing') {
    return finish(
      action,
      { type: 'finish', actor: GATEWAY, outcome: { status: 'lost', detail: 'No answer came in time.' } },
      now,
    )
  }
  const why = action.status === 'approved' ? 'It was not sent in time.' : 'It was not approved in time.'
  return endUnsent(action, 'expired', GATEWAY, why, now)
}

function obey(action: Action, command: Exclude<Command, Finish | { type: 'restore' }>, now: number): Step {
  switch (command.type) {
    case 'decide':
      return decide(action, command, now)
    case 'release':
      return release(action, command, now)
    case 'claim':
      return claim(action, command, now)
    case 'settle':
      return settle(action, command, now)
    case 'escalate':
      return escalate(action, command)
    case 'cancel':
      if (isUnsent(action)) return endUnsent(action, 'cancelled', command.actor, command.why, now)
      if (action.status === 'cancelled') return unchanged(action)
      return unchanged(action, {
        code: 'not_pending',
        detail: `It is too late to cancel: the action is ${action.status}.`,
      })
    case 'expire':
      return isUnsent(action)
        ? endUnsent(action, 'expired', command.actor, command.why, now)
        : unchanged(action)
    case 'tick':
      return unchanged(action)
  }
}

/** Adds people. It never removes a seat or moves the deadline. */
function escalate(action: Action, { actor, escalation, watchers = [], note }: Escalate): Step {
  if (action.status !== 'pending_approval') {
    return unchanged(action, {
      code: 'not_pending',
      detail: `This action no longer waits: it is ${action.status}.`,
    })
  }
  const escalations = escalation ? [...(action.escalations ?? []), escalation] : action.escalations
  const content = note === undefined ? undefined : { message: note }
  return {
    action: { ...action, escalations, watchers: [...new Set([...(action.watchers ?? []), ...watchers])] },
    events: [eventOf(action, 'action.escalated', actor, { ...escalation, watchers }, content)],
  }
}
