import { YesonceError } from '../contract/errors.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Action, Outcome } from '../core/action.ts'
import { canSee } from '../core/audience.ts'
import { sha256 } from '../core/hash.ts'
import type { AgentCaller, Caller, PersonCaller } from '../core/people.ts'
import type { Step } from '../core/step.ts'
import { clearanceFor, finish } from './dispatch.ts'
import type { Gateway } from './gateway.ts'
import { apply } from './record.ts'
import { noSuchAction, onAction, type Scope } from './scope.ts'

function onVisibleAction(
  gateway: Gateway,
  caller: Caller,
  id: string,
  work: (scope: Scope, action: Action) => Promise<Step>,
): Promise<Action> {
  return onAction(gateway, id, (scope, action) => {
    if (!canSee(caller, action)) throw noSuchAction()
    return work(scope, action)
  })
}

/** The agent, the person it acts for or an admin withdraws a call that has not left. */
export function cancel(gateway: Gateway, caller: Caller, id: string, message?: string): Promise<Action> {
  return onVisibleAction(gateway, caller, id, (scope, action) => {
    if (
      caller.kind === 'person' &&
      caller.name !== action.requester?.name &&
      !caller.roles.includes('admin')
    ) {
      throw new YesonceError(
        'forbidden',
        'Only the agent, its requester or an admin cancels. An approver rejects.',
      )
    }
    const why = `${caller.name} withdrew it${message ? `: ${message}` : '.'}`
    return apply(scope, action, { type: 'cancel', actor: caller.name, why })
  })
}

/** Uses up the approval of a `caller` tool. `attempt` lets the same claim be repeated after a lost reply. */
export function claim(
  gateway: Gateway,
  caller: AgentCaller,
  id: string,
  args: JsonObject,
  attempt?: string,
): Promise<Action> {
  const key = attempt === undefined ? undefined : sha256(attempt)
  return onVisibleAction(gateway, caller, id, async (scope, action) =>
    apply(scope, action, { type: 'claim', arguments: args, key, ...(await clearanceFor(scope, action)) }),
  )
}

/** `result` is JSON text. */
export function reportResult(
  gateway: Gateway,
  caller: AgentCaller,
  id: string,
  status: 'executed' | 'failed',
  result = 'null',
): Promise<Action> {
  const outcome: Outcome = { status, result: gateway.scrubJson(result) }
  return onVisibleAction(gateway, caller, id, (scope, action) => {
    if (action.kind !== 'caller')
      throw new YesonceError('forbidden', `The gateway runs ${action.tool} and records its result.`)
    if (action.dispatched_at === undefined) {
      throw new YesonceError(
        'approval_required',
        `This action is ${action.status} and was never claimed, so it has no result.`,
      )
    }
    return finish(scope, action, caller.name, outcome)
  })
}

export function settle(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  status: 'executed' | 'failed',
  message: string,
): Promise<Action> {
  return onVisibleAction(gateway, caller, id, (scope, action) => {
    const person = scope.directory.get(caller.name)
    if (!person) throw noSuchAction()
    return apply(scope, action, { type: 'settle', person, status, message })
  })
}
