import type { DecisionRequest } from '../contract/actions.ts'
import type { Action } from '../core/action.ts'
import type { Caller } from '../core/people.ts'
import { eventOf, type Refusal } from '../core/step.ts'
import type { Records } from './gateway.ts'

/** Logs a decision that a door refused before it came to `decide`. */
export async function logRefusedDecision(
  { store }: Records,
  caller: Caller,
  action: Action,
  { type }: DecisionRequest,
  code: Refusal['code'],
): Promise<void> {
  const facts = { code, decision: type, via: caller.kind === 'person' ? caller.via : 'token' }
  await store.write((tx) => tx.log(eventOf(action, 'decision.refused', caller.name, facts)))
}
