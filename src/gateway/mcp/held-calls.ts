import { sha256 } from '../../core/hash.ts'
import type { AgentCaller } from '../../core/people.ts'
import { readMark } from '../../store/marks.ts'
import type { Gateway } from '../gateway.ts'
import { cancel } from '../lifecycle.ts'
import { markDelivered } from '../repeats.ts'

const markOf = (request: string): string => `held:${sha256(request)}`

/** Cancels an action unless it has been sent; then its outcome waits for a repeat of the call. */
export async function withdraw(gateway: Gateway, caller: AgentCaller, actionId: string): Promise<void> {
  const cancelled = await cancel(gateway, caller, actionId, 'its MCP client cancelled the call.').catch(
    () => {},
  )
  // The client knows what it cancelled, so the same call afterwards asks afresh.
  if (cancelled) markDelivered(gateway, [cancelled])
}

/** Notes which action a request is held for, since its cancellation may reach another node. Returns the undoing. */
export function noteHeld({ store }: Gateway, request: string, actionId: string): () => void {
  const put = (value?: string): void =>
    void store.write((tx) => tx.putMark(markOf(request), value)).catch(() => {})
  put(actionId)
  return () => put(undefined)
}

export async function withdrawHeld(gateway: Gateway, caller: AgentCaller, request: string): Promise<void> {
  const actionId = await readMark<string>(gateway.store.db, markOf(request))
  if (actionId) await withdraw(gateway, caller, actionId)
}
