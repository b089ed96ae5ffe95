import { YesonceError } from '../contract/errors.ts'
import type { Action } from '../core/action.ts'
import type { Directory } from '../core/people.ts'
import type { Step } from '../core/step.ts'
import type { Wants } from '../store/store.ts'
import type { Tx } from '../store/transaction.ts'
import type { Gateway, Setup } from './gateway.ts'
import { directoryAt, requireActivePolicy } from './settings.ts'

/** One command's view of the world, which no reload can change under it. */
export interface Scope extends Setup {
  gateway: Gateway
  tx: Tx
  directory: Directory
}

export function scopeOf(gateway: Gateway, tx: Tx): Scope {
  const { loaded, policy, secrets, toolbox, scrubJson } = gateway
  return {
    gateway,
    tx,
    loaded,
    policy,
    secrets,
    toolbox,
    scrubJson,
    directory: directoryAt(loaded, tx.settings, tx.now),
  }
}

/** A write that judges by the policy, so only a node that holds the active one may make it. */
export function underPolicy<Value>(
  gateway: Gateway,
  work: (scope: Scope) => Promise<Value>,
  wants?: Wants,
): Promise<Value> {
  return gateway.store.write((tx) => {
    requireActivePolicy(gateway.loaded, tx.settings)
    return work(scopeOf(gateway, tx))
  }, wants)
}

export function noSuchAction(): YesonceError {
  return new YesonceError(
    'not_found',
    'There is no such action among those you may see. Check the id and the token.',
  )
}

/** Runs a command on one action. A refusal is thrown only after its entries are committed. */
export async function onAction(
  gateway: Gateway,
  id: string,
  work: (scope: Scope, action: Action) => Promise<Step>,
): Promise<Action> {
  const { action, refusal } = await underPolicy(
    gateway,
    async (scope) => {
      const found = await scope.tx.getAction(id)
      if (!found) throw noSuchAction()
      return work(scope, found)
    },
    { action: id },
  )
  if (refusal) throw new YesonceError(refusal.code, refusal.detail)
  return action
}
