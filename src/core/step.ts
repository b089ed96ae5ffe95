import type { Status } from '../contract/actions.ts'
import type { ErrorCode } from '../contract/errors.ts'
import type { Action } from './action.ts'
import { amend } from './amend.ts'
import type { AuditEvent } from './event.ts'

export interface Refusal {
  code: ErrorCode
  detail: string
}

/** What a command came to. Even a refusal has events to commit, and it may have found the action overdue. */
export interface Step {
  action: Action
  events: AuditEvent[]
  refusal?: Refusal | undefined
}

export function unchanged(action: Action, refusal?: Refusal): Step {
  return { action, events: [], refusal }
}

export function eventOf(
  action: Action,
  type: string,
  actor: string,
  facts?: AuditEvent['facts'],
  content?: AuditEvent['content'],
): AuditEvent {
  return {
    type,
    actor,
    action_id: action.id,
    facts: action.drill ? { ...facts, drill: true } : facts,
    content,
  }
}

export function andThen(first: Step, next: (action: Action) => Step): Step {
  if (first.refusal) return first
  const second = next(first.action)
  if (first.events.length === 0) return second
  return { action: second.action, events: first.events.concat(second.events), refusal: second.refusal }
}

export function endUnsent(
  action: Action,
  status: Extract<Status, 'denied' | 'expired' | 'cancelled'>,
  actor: string,
  ending: string,
  now: number,
): Step {
  return {
    action: amend(action, { status, ending, settled_at: now }),
    events: [eventOf(action, `action.${status}`, actor, undefined, { reason: ending })],
  }
}

export function isUnsent(action: Action): boolean {
  return action.status === 'pending_approval' || action.status === 'approved'
}
