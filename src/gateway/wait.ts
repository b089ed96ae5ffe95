import { isOpen } from '../contract/actions.ts'
import type { Action } from '../core/action.ts'
import type { Gateway } from './gateway.ts'

export interface Wait {
  /** The action once it has settled or can be claimed, or as it stands when the wait ends. */
  action: Promise<Action>
  stop(): void
}

const isReady = ({ status, kind }: Action): boolean =>
  !isOpen(status) || (status === 'approved' && kind === 'caller')

const waits = new WeakMap<Gateway, Set<() => void>>()

function waitsOf(gateway: Gateway): Set<() => void> {
  const known = waits.get(gateway)
  if (known) return known
  const stops = new Set<() => void>()
  gateway.stopping.addEventListener('abort', () => {
    for (const stop of stops) stop()
  })
  waits.set(gateway, stops)
  return stops
}

/** Holds for up to `milliseconds`. A drain ends it, unless its call is under way. */
export function waitFor(gateway: Gateway, from: Action, milliseconds: number): Wait {
  if (isReady(from) || milliseconds <= 0 || (gateway.stopping.aborted && from.status !== 'executing')) {
    return { action: Promise.resolve(from), stop: () => {} }
  }
  const { store } = gateway
  const stops = waitsOf(gateway)
  let latest = from
  let changes = 0
  let resolve: (action: Action) => void
  const action = new Promise<Action>((settle) => {
    resolve = settle
  })
  const stop = (): void => {
    clearTimeout(timer)
    unwatch()
    stops.delete(drain)
    resolve(latest)
  }
  const drain = (): void => {
    if (latest.status !== 'executing' || latest.kind === 'caller') stop()
  }
  const look = (changed?: Action): void => {
    const change = ++changes
    if (changed) {
      latest = changed
      if (isReady(latest)) stop()
    } else {
      // A read that a later change overtook is dropped. If it fails, the caller asks again.
      store.getAction(from.id).then((read) => change === changes && look(read ?? latest), stop)
    }
  }
  const timer = setTimeout(stop, milliseconds)
  const unwatch = store.feed.watch(from.id, look)
  stops.add(drain)
  // It may have changed between the caller's read and the start of the watch.
  look()
  return { action, stop }
}
