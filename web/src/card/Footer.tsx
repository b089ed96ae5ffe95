import { ArrowRight } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Link } from 'wouter'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { ReviewButtons, SettleButtons, UndoButton } from '../actions/FollowUp.tsx'
import { DECIDED, STATUS } from '../actions/Status.tsx'
import { actionLink } from '../lib/links.ts'

interface Props {
  card: Card
  /** The next request that waits for the reader. */
  next: string | undefined
  /** The reader has just decided, and the button that held their focus is gone. */
  takeFocus: boolean
}

function standing({ action, you }: Card): string {
  if (action.drill) return 'This was a drill.'
  if (action.status === 'pending_approval') return you.why_not ?? 'Time is up.'
  const last = action.decisions.at(-1)
  return `${STATUS[action.status].label}.${last ? ` ${last.by} ${DECIDED[last.type]} it.` : ''}`
}

/** Stands in for the decision buttons when there is nothing for the reader to decide. */
export function Footer({ card, next, takeFocus }: Props): ReactNode {
  const status = useRef<HTMLParagraphElement>(null)
  const id = card.action.action_id
  const { can_settle, can_review } = card.you
  useEffect(() => {
    if (takeFocus) status.current?.focus()
  }, [takeFocus])
  return (
    <div className="row">
      <p ref={status} tabIndex={-1} role="status" className="standing muted">
        {standing(card)}
      </p>
      <div className="row">
        {can_settle && <SettleButtons id={id} />}
        {can_review && <ReviewButtons id={id} />}
        {card.undo && <UndoButton id={id} undo={card.undo} />}
        {next && !can_settle && !can_review && (
          <Link href={actionLink(next)} className="button">
            Next request
            <ArrowRight />
          </Link>
        )}
      </div>
    </div>
  )
}
