import { ArrowDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { plural } from '../lib/format.ts'

function focusOn(selector: string): void {
  const target = document.querySelector<HTMLElement>(selector)
  target?.scrollIntoView({ block: 'center' })
  target?.focus()
}

function pageDown(): void {
  const card = document.querySelector('.card-scroll')
  card?.scrollBy(0, card.clientHeight * 0.8)
}

interface Props {
  changed: boolean
  unticked: number
  /** Some arguments have not been on screen. */
  unread: boolean
}

/** The first thing that stands between the reader and an informed yes. It leads there when pressed. */
export function Hint({ changed, unticked, unread }: Props): ReactNode {
  const hint = (onClick: () => void, children: ReactNode): ReactNode => (
    <button type="button" className="bar-hint" onClick={onClick}>
      {children}
    </button>
  )
  if (changed) return hint(() => focusOn('.changed button'), 'The request changed. See what is new')
  if (unticked > 0) {
    return hint(
      () => focusOn('.flag input:not(:checked)'),
      `Tick ${plural(unticked, 'flag')} before saying yes`,
    )
  }
  return (
    unread &&
    hint(
      pageDown,
      <>
        <ArrowDown className="inline-icon" /> The call continues below
      </>,
    )
  )
}
