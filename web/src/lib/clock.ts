import { useSyncExternalStore } from 'react'
import { createStore } from './store.ts'

/** The `Date` header is whole seconds and arrives late, so a smaller difference means nothing. */
const TOLERANCE_MS = 3000
let skew = 0
const clock = createStore(Date.now())
setInterval(() => clock.set(Date.now() + skew), 1000)

/** Deadlines are the gateway's, so countdowns follow its clock when the device's is wrong. */
export function noteServerTime(date: string | null): void {
  const difference = Date.parse(date ?? '') - Date.now()
  if (!Number.isNaN(difference)) skew = Math.abs(difference) > TOLERANCE_MS ? difference : 0
}

/** Renders again only when what `read` makes of the time changes. */
export function useClock<T extends string | number | boolean>(read: (now: number) => T): T {
  return useSyncExternalStore(clock.subscribe, () => read(clock.get()))
}
