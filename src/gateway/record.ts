import { redactContent } from '../audit/redact.ts'
import type { Status } from '../contract/actions.ts'
import type { Action } from '../core/action.ts'
import type { Step } from '../core/step.ts'
import { type Command, transition } from '../core/transition.ts'
import type { Group } from '../core/verdict.ts'
import { addShare, removeShare } from '../store/limits.ts'
import type { Tx } from '../store/transaction.ts'
import { type CallKeys, trackRepeats } from './repeats.ts'
import type { Scope } from './scope.ts'

const UNCOUNTED: readonly Status[] = ['denied', 'rejected', 'expired', 'cancelled']

export const waitingMark = (agent: string): string => `waiting:${agent}`

export function apply(scope: Scope, action: Action, command: Command): Promise<Step> {
  return record(scope, action, transition(action, command, scope.tx.now))
}

/** Stores a step with its entries and all that follows from it. Every change of an action comes through here. */
export async function record(
  scope: Scope,
  before: Action | undefined,
  step: Step,
  keys?: CallKeys,
): Promise<Step> {
  const { tx } = scope
  const changed = step.events.length > 0 ? withRedactions(scope, step.action) : step.action
  for (const event of step.events) {
    // What was erased stays erased, and without the arguments nothing could be redacted.
    const content = step.action.erased ? undefined : event.content && redactContent(event.content, changed)
    tx.log(content === event.content ? event : { ...event, content })
  }
  if (step.action === before) return step
  const action = withStewards(scope, changed)
  tx.putAction(action, before)
  if (action.drill) return step

  if (action.shares || before?.shares) await trackShares(tx, action, before)
  if (action.status !== before?.status) {
    await trackRepeats(tx, action, before, keys)
    const change =
      Number(action.status === 'pending_approval') - Number(before?.status === 'pending_approval')
    if (change !== 0) {
      tx.putMark(
        waitingMark(action.agent),
        ((await tx.getMark<number>(waitingMark(action.agent))) ?? 0) + change,
      )
    }
  }
  return action === step.action ? step : { ...step, action }
}

async function trackShares(tx: Tx, action: Action, before: Action | undefined): Promise<void> {
  const counted = (of?: Action): Action['shares'] =>
    of && !UNCOUNTED.includes(of.status) ? of.shares : undefined
  if (counted(action) === counted(before)) return
  for (const share of counted(before) ?? []) await removeShare(tx, action.id, share)
  for (const share of counted(action) ?? []) await addShare(tx, action.id, share)
}

/** A path that the policy has come to redact since the request is redacted from now on. */
function withRedactions({ policy }: Scope, action: Action): Action {
  const paths = policy.tool(action.tool)?.entry.redact ?? []
  if (paths.every((path) => action.redact?.includes(path))) return action
  return { ...action, redact: [...new Set([...(action.redact ?? []), ...paths])] }
}

/** A call that nobody had to approve still needs someone to review or settle it. */
function withStewards({ policy, loaded }: Scope, action: Action): Action {
  if (action.stewards || (action.status !== 'outcome_unknown' && action.verdict.approval !== 'after_call'))
    return action
  const entry = policy.tool(action.tool)?.entry
  const approvers = action.verdict.demands.length > 0 ? [] : [entry?.approvers ?? []].flat()
  const people = [entry?.owner, loaded.config.agents[action.agent]?.owner]
  const stewards: Group[] = []
  for (const approver of approvers) {
    if ('role' in approver) stewards.push({ role: approver.role })
    else if ('person' in approver) people.push(approver.person)
    else people.push(action.requester ? loaded.config.people[action.requester.name]?.manager : undefined)
  }
  for (const person of new Set(people)) if (person !== undefined) stewards.push({ person })
  return { ...action, stewards }
}
