import type { Json } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import { noteHeld, withdrawHeld } from '../../gateway/mcp/held-calls.ts'
import type { Asked } from './visit.ts'

/** A cancellation travels on a connection of its own, so it can overtake its request. This many are remembered. */
const MOST_EARLY = 1000

/** Request ids are unique only within a session, and a session belongs to one agent and person. */
function keyOf({ caller, request }: Asked, id: Json | undefined): string | undefined {
  const session = request.headers['mcp-session-id']
  return session && JSON.stringify([caller.name, caller.pinnedTo, session, id]).slice(0, 1000)
}

/** Tells a request that its client has cancelled it, in the way of its revision. */
export class Cancellations {
  readonly #listeners = new Map<string, () => void>()
  readonly #early = new Set<string>()
  /** How many requests are held for each action. */
  readonly #holders = new Map<string, number>()

  /** `own` is the action that a cancellation should withdraw. Returns a function that stops listening. */
  listen(asked: Asked, own: Action | undefined, listener: () => void): () => void {
    const { gateway, message, responder } = asked
    if (message.isStateless) {
      if (responder.raw.destroyed) listener()
      responder.raw.once('close', listener)
      return () => responder.raw.off('close', listener)
    }
    // Before the stateless revision a lost connection was no cancellation, and the action waits for a repeat.
    const key = keyOf(asked, message.id)
    if (!key) return () => {}
    if (this.#early.delete(key)) listener()
    this.#listeners.set(key, listener)
    const forget = own?.status === 'pending_approval' ? noteHeld(gateway, key, own.id) : undefined
    return () => {
      this.#listeners.delete(key)
      forget?.()
    }
  }

  /** Takes a `notifications/cancelled`. */
  async announce(asked: Asked): Promise<void> {
    const key = keyOf(asked, asked.message.params.requestId)
    if (!key) return
    const listener = this.#listeners.get(key)
    if (listener) return listener()
    if (this.#early.add(key).size > MOST_EARLY)
      this.#early.delete(this.#early.values().next().value as string)
    await withdrawHeld(asked.gateway, asked.caller, key)
  }

  /** Counts a held request. The returned function ends the hold, and says whether it was the action's last. */
  hold(actionId: string): () => boolean {
    const holders = this.#holders
    holders.set(actionId, (holders.get(actionId) ?? 0) + 1)
    return () => {
      const left = (holders.get(actionId) as number) - 1
      if (left > 0) holders.set(actionId, left)
      else holders.delete(actionId)
      return left === 0
    }
  }
}
