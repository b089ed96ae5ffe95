import type { Yesonce } from './client.ts'
import { messageOf } from './errors.ts'
import type { Abortable, Action } from './types.ts'

/** A local function behind a `caller` tool. It gets the approved arguments, which a person may have edited. */
export type Guarded<Args, Value> = (
  args: Args,
  call: Abortable & { action: Action },
) => Value | Promise<Value>

/** An action, with what its local function gave if that ran here and now. */
export interface Outcome<Value = unknown> {
  action: Action
  local?: { value: Value } | { error: unknown }
}

/** Runs the function of an action that has just been claimed, and reports what came of it. */
export async function performClaimed<Args, Value>(
  yesonce: Yesonce,
  action: Action,
  fn: Guarded<Args, Value>,
  { signal, toResult = (value) => value }: Abortable & { toResult?: (value: Value) => unknown },
): Promise<Outcome<Value>> {
  let local: Outcome<Value>['local']
  try {
    local = { value: await fn(action.arguments as Args, { action, signal }) }
  } catch (error) {
    local = { error }
  }
  // Neither an abort nor a lost report may hide from the caller that the function ran.
  const report =
    'value' in local
      ? yesonce.report(action, 'executed', toResult(local.value))
      : yesonce.report(action, 'failed', { error: messageOf(local.error) })
  const reported = await report.catch(yesonce.transport.onError)
  return { action: reported ?? action, local }
}
