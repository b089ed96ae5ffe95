import type { ReactNode } from 'react'
import { createStore, useStore } from '../lib/store.ts'

const SHOWN_MS = 4000
const latest = createStore<{ text: string } | null>(null)

/** Confirms something that worked. Errors belong beside their cause, where they stay. */
export function toast(text: string): void {
  const mine = { text }
  latest.set(mine)
  setTimeout(() => latest.get() === mine && latest.set(null), SHOWN_MS)
}

export function Toasts(): ReactNode {
  const shown = useStore(latest)
  return (
    <div className="toasts" role="status">
      {shown && <p className="toast">{shown.text}</p>}
    </div>
  )
}
