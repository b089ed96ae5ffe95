import type { JsonObject } from '../../contract/json.ts'
import type { Ending } from '../../contract/oversight.ts'
import type { Action, Decision } from '../../core/action.ts'
import { meetsDemands, voters } from '../../core/quorum.ts'
import { leavesOf } from '../../gateway/inbox/leaves.ts'
import { INCIDENT, type Story, VOTES } from '../../store/oversight/history.ts'

const LONG_CARD = 2000

export type Fate = Ending | 'unasked' | 'denied' | 'waiting'

export function fateOf(action: Action): Fate {
  const { status, verdict, decisions } = action
  if (status === 'pending_approval') return 'waiting'
  if (verdict.approval === 'deny') return 'denied'
  if (verdict.approval !== 'before_call') return 'unasked'
  if (status === 'rejected' || status === 'answered' || status === 'expired') return status
  if (status === 'cancelled' || status === 'denied' || decisions.length === 0) return 'withdrawn'
  return wasEdited(action) ? 'edited' : 'approved'
}

/** A call that people approved and its agent never made is no sign that they let it expire. */
export function fateIn({ action, notes }: Story): Fate {
  const fate = fateOf(action)
  if (fate !== 'expired' || action.decisions.length === 0) return fate
  const votes = notes.filter(({ type }) => VOTES.includes(type))
  const asTheyWere = new Map(
    votes.map(({ actor, facts }) => [actor, { name: actor, roles: JSON.parse(facts).roles }]),
  )
  return meetsDemands(action, voters(action, asTheyWere)) ? fateOf({ ...action, status: 'approved' }) : fate
}

/** What a person refused to let through as it stood, however the request ended. */
export function objectionIn(action: Action): 'rejected' | 'answered' | 'edited' | undefined {
  const { status, kind } = action
  // An answer in place of a call stops that call as surely as a rejection.
  if (status === 'rejected' || (status === 'answered' && kind !== 'ask')) return status
  return wasEdited(action) ? 'edited' : undefined
}

/** The decisions outlast an erasure, which the original arguments do not. */
function wasEdited({ decisions }: Action): boolean {
  return decisions.some(({ type }) => type === 'edit')
}

export function proposedArguments(action: Action): JsonObject {
  return action.original_arguments ?? action.arguments
}

/** Those that spoke on the call as it was proposed: an edit gives the action another verdict. */
export function rulesOf({ action, notes }: Story): string[] {
  const request = wasEdited(action) ? notes.find(({ type }) => type === 'action.requested') : undefined
  const reasons: string[] = request
    ? JSON.parse(request.facts).reasons
    : action.verdict.reasons.map(({ kind, name }) => `${kind}:${name}`)
  const names = reasons.map((reason) => (reason.startsWith('tool:') ? 'default' : reason))
  return names.length === 1 ? names : [...new Set(names)]
}

export function openedAt({ notes }: Story, { by, at }: Decision): number | undefined {
  return notes.find((note) => note.type === 'card.opened' && note.actor === by && note.at <= at)?.at
}

export function isIncident({ notes }: Story): boolean {
  return notes.some(({ type }) => type === INCIDENT || type === 'review.flagged')
}

export function secondOpinionOn({ notes }: Story): 'agreed' | 'disagreed' | undefined {
  const answer = notes.find(({ type }) => type.startsWith('second_review.'))
  return answer && (answer.type === 'second_review.agreed' ? 'agreed' : 'disagreed')
}

/** How many characters there were to read. Counting stops where a longer card would ask no more of a reader. */
export function lengthOfCard(action: Action): number {
  let length = 0
  for (const { value } of leavesOf([action.arguments, (action.context ?? {}) as JsonObject])) {
    length += String(value).length
    if (length > LONG_CARD) break
  }
  return length
}
