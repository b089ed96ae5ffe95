import { type DOMAttributes, useState } from 'react'
import { useRoute } from 'wouter'
import { holdPlaces, type Slot } from './steady.ts'

/** A finger gives no warning, so on a touch screen the list always keeps still. */
const touch = matchMedia('(hover: none)')

interface Steady<T> {
  slots: Slot<T>[]
  /** What is shown differs from the true order. */
  outOfDate: boolean
  update: () => void
  /** Spread on the list. */
  handlers: DOMAttributes<HTMLElement>
}

/** `rows` must keep its identity until it changes. */
export function useSteadyRows<T extends { action_id: string }>(rows: readonly T[]): Steady<T> {
  const sorted = (): Slot<T>[] => holdPlaces([], rows)
  const [pointing, setPointing] = useState(false)
  const [focused, setFocused] = useState(false)
  const held = pointing || focused || touch.matches
  const [reading] = useRoute('/actions/:id')
  const [state, setState] = useState({ rows, held, reading, slots: sorted() })
  if (state.rows !== rows || state.held !== held || state.reading !== reading) {
    // Coming back from a card is a fresh look at the list.
    const keep = held && rows.length > 0 && !(state.reading && !reading)
    setState({ rows, held, reading, slots: keep ? holdPlaces(state.slots, rows) : sorted() })
  }
  return {
    slots: state.slots,
    outOfDate: state.slots.some(({ row }, index) => row.action_id !== rows[index]?.action_id),
    update: () => setState({ ...state, slots: sorted() }),
    handlers: {
      onPointerMove: () => setPointing(true),
      onPointerLeave: () => setPointing(false),
      onFocus: (event) => setFocused(event.target.matches(':focus-visible')),
      onBlur: () => setFocused(false),
    },
  }
}
