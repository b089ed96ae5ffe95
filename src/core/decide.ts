import type { Status } from '../contract/actions.ts'
import type { Json, JsonObject } from '../contract/json.ts'
import type { DecisionType } from '../contract/verdict.ts'
import type { Action, Decision, Drill } from './action.ts'
import { amend } from './amend.ts'
import { canonical, digestOf } from './hash.ts'
import { verdictFacts } from './open.ts'
import { valueAt } from './paths.ts'
import { type Directory, GATEWAY, type Person } from './people.ts'
import { type Ballot, mayDecide, meetsDemands, voters } from './quorum.ts'
import { eventOf, type Refusal, type Step, unchanged } from './step.ts'

/** New arguments, already through the schema and the policy. */
export type Revision = Pick<
  Action,
  'arguments' | 'verdict' | 'salt' | 'limit_totals' | 'shares' | 'idempotent'
>

export interface Decide {
  type: 'decide'
  decision: DecisionType
  by: string
  via: string
  digest: string
  directory: Directory
  message?: string | undefined
  revision?: Revision | undefined
  /** A passkey's signature over `digest`, already verified. It is kept in the log. */
  passkey?: JsonObject | undefined
  /** What the card showed. */
  shown?: JsonObject | undefined
}

const EVENT_TYPES = {
  approve: 'action.approved',
  edit: 'action.edited',
  reject: 'action.rejected',
  respond: 'action.answered',
} as const

/** Why `name` cannot decide this action, whatever its status. */
export function whyBarred(action: Ballot, name: string, directory: Directory): string | undefined {
  const person = directory.get(name)
  if (person && mayDecide(action, person)) return undefined
  if (person?.suspended) return 'You are suspended. An admin can lift that.'
  if (name === action.requester?.name) return 'This call is made for you, so someone else must decide it.'
  return 'You are not one of the approvers of this action.'
}

export function objectionTo(action: Action, command: Decide): Refusal | undefined {
  const barred = whyBarred(action, command.by, command.directory)
  if (barred) return { code: 'forbidden', detail: barred }
  if (action.status !== 'pending_approval') {
    return {
      code: 'not_pending',
      detail: `This action no longer waits for a decision: it is ${action.status}.`,
    }
  }
  if (command.digest !== action.digest) {
    return {
      code: 'digest_mismatch',
      detail: 'This is not the call that you saw. Read the action again, then decide.',
    }
  }
  if (!action.verdict.decisions.includes(command.decision)) {
    const allowed = action.verdict.decisions.join(', ')
    return { code: 'decision_not_allowed', detail: `${action.tool} takes only these decisions: ${allowed}.` }
  }
  if (command.decision === 'approve' && action.verdict.passkey && !command.passkey) {
    return {
      code: 'passkey_required',
      detail: 'This approval must be signed with a passkey. Approve it in the inbox.',
    }
  }
  return undefined
}

export function decide(action: Action, command: Decide, now: number): Step {
  const refusal = objectionTo(action, command)
  if (refusal) return unchanged(action, refusal)
  const { decision: type, by, message, directory, passkey, shown } = command
  const person = directory.get(by) as Person
  if (type === 'approve' && voters(action, directory).includes(person)) {
    // A second yes adds nothing, but votes may have come to count again, as when a suspension is lifted.
    const recounted = count({ action, events: [eventOf(action, 'action.recounted', by)] }, directory)
    return recounted.action === action ? unchanged(action) : recounted
  }

  const revised = type === 'edit' ? revise(action, command.revision, now) : action
  const signed = type === 'approve' && passkey ? true : undefined
  const decision: Decision = { type, by, at: now, message, digest: revised.digest, signed }
  const decided = amend(revised, { decisions: [...action.decisions, decision] })
  const facts = { digest: action.digest, roles: person.roles, via: command.via, passkey }
  const said = message === undefined && !shown ? undefined : { message, shown }
  const event =
    type === 'edit'
      ? eventOf(
          action,
          EVENT_TYPES.edit,
          by,
          { ...facts, new_digest: revised.digest, ...verdictFacts(revised.verdict) },
          { ...said, arguments: revised.arguments, previous_arguments: action.arguments },
        )
      : eventOf(action, EVENT_TYPES[type], by, facts, said)
  const end = (status: Status): Step => ({
    action: amend(decided, { status, settled_at: now }),
    events: [event],
  })

  if (action.drill) {
    const step = end(type === 'reject' ? 'rejected' : 'cancelled')
    const caught = type === 'edit' ? removesFlaw(action.drill, action, revised) : type !== 'approve'
    const outcome = caught ? 'drill.caught' : 'drill.missed'
    step.events.push(eventOf(action, outcome, GATEWAY, { reviewer: by, flaw: action.drill.flaw }))
    const drill: Drill = { ...action.drill, caught }
    return { ...step, action: amend(step.action, { drill }) }
  }
  if (type === 'reject') return end('rejected')
  if (type === 'respond') return end('answered')
  return count({ action: decided, events: [event] }, directory)
}

/** An edit is a yes to all that it leaves, so it catches a drill only if the wrong value is gone. */
function removesFlaw({ path = 'arguments' }: Drill, shown: Action, edited: Action): boolean {
  const at = (request: Action, where: string): Json =>
    valueAt({ arguments: request.arguments, context: request.context as Json }, where) ?? null
  // A wrong recipient that only moved within its list is still there.
  const parent = at(edited, path.replace(/\.[^.]*$/, ''))
  const left = Array.isArray(parent) ? parent : [at(edited, path)]
  return !left.map(canonical).includes(canonical(at(shown, path)))
}

function revise(action: Action, revision: Revision | undefined, now: number): Action {
  if (!revision) throw new Error('An edit needs a revision')
  const revised: Action = {
    ...action,
    ...revision,
    original_arguments: action.original_arguments ?? action.arguments,
  }
  if (action.original_arguments)
    revised.replaced_arguments = [...(action.replaced_arguments ?? []), action.arguments]
  const expires_at = Math.min(action.expires_at, now + revision.verdict.expires_in)
  return { ...revised, digest: digestOf(revised), expires_at }
}

function count(step: Step, directory: Directory): Step {
  const { action } = step
  if (!meetsDemands(action, voters(action, directory))) return step
  if (action.kind !== 'ask') return { action: amend(action, { status: 'approved' }), events: step.events }
  // A question has no call to make: a yes is its answer.
  return {
    action: { ...action, status: 'answered', settled_at: action.decisions.at(-1)?.at },
    events: [...step.events, eventOf(action, 'action.answered', GATEWAY)],
  }
}
