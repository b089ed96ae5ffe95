import type { Store } from '../../store/store.ts'

const lost = new WeakMap<Store, Map<string, string>>()

/** Why each channel's socket cannot be kept open. Each node has its own, so this is not in the database. */
export function lostSockets(store: Store): Map<string, string> {
  const errors = lost.get(store) ?? new Map()
  lost.set(store, errors)
  return errors
}
