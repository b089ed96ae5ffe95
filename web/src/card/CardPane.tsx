import { SearchX } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { ActionView } from '../../../src/contract/actions.ts'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { revealed } from '../../../src/contract/inbox/reveal.ts'
import { hasCode } from '../api/client.ts'
import { useGet } from '../api/queries.ts'
import { useClock } from '../lib/clock.ts'
import { actionLink } from '../lib/links.ts'
import { useTitle } from '../lib/title.ts'
import { Diff } from '../text/Diff.tsx'
import { Button } from '../ui/Button.tsx'
import { Callout, Failure } from '../ui/Callout.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Skeleton } from '../ui/Loaded.tsx'
import { Section } from '../ui/Page.tsx'
import { Background } from './Background.tsx'
import { Call } from './Call.tsx'
import { Consequences } from './Consequences.tsx'
import { DecisionBar } from './DecisionBar.tsx'
import { Flags, useAcknowledgement } from './Flags.tsx'
import { Footer } from './Footer.tsx'
import { Heading } from './Heading.tsx'
import { Notices } from './Notices.tsx'
import { Outcome } from './Outcome.tsx'
import { OutgoingCall } from './OutgoingCall.tsx'
import { Receipt } from './Receipt.tsx'
import { useReached } from './reached.ts'
import { Sources } from './Sources.tsx'
import { Toolbar } from './Toolbar.tsx'
import './card.css'

function LoadedCard({ card, next }: { card: Card; next: string | undefined }): ReactNode {
  const { action, you } = card
  const scroller = useRef<HTMLElement>(null)
  const [seen, setSeen] = useState(action)
  /** The digest that the reader's own decision left, which an edit makes new. */
  const [ownDigest, setOwnDigest] = useState<string | null>(null)
  const decided = ownDigest !== null
  if (action.digest === ownDigest && seen.digest !== ownDigest) setSeen(action)
  const acknowledgement = useAcknowledgement(card.flags, action.digest)
  const [callRead, callEnd] = useReached()
  const inTime = useClock((now) => now < Date.parse(action.expires_at))
  const waiting = action.status === 'pending_approval'
  const deciding = waiting && inTime && (you.can_decide || you.can_reject)
  const changed = waiting && seen.digest !== action.digest
  const onDecided = (result: ActionView): void => {
    setOwnDigest(result.digest)
    scroller.current?.scrollTo(0, 0)
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus */}
      <article ref={scroller} className="card-scroll" aria-label="Request" tabIndex={0}>
        <div className="card">
          <div className="stack">
            <Heading card={card} />
            {changed && (
              <Callout tone="warn" role="alert" title="This request changed while you had it open.">
                <div className="changed stack">
                  <Diff before={seen.arguments} after={action.arguments} />
                  <div>
                    <Button onClick={() => setSeen(action)}>I have seen the change</Button>
                  </div>
                </div>
              </Callout>
            )}
            <Outcome action={action} />
            <Notices card={card} />
            <Flags
              flags={card.flags}
              acknowledgement={deciding && you.can_decide ? acknowledgement : undefined}
            />
            {waiting && <Consequences card={card} />}
          </div>
          <Call card={card} end={callEnd} />
          <Receipt card={card} />
          <Background card={card} />
          <Sources card={card} />
          {card.outgoing && (
            <Section title="The request as it goes out" description="Secrets are shown by name.">
              <OutgoingCall outgoing={card.outgoing} />
            </Section>
          )}
        </div>
      </article>
      <div className="card-bar">
        <div className="card-bar-inner">
          {deciding && !(decided && you.voted) ? (
            <DecisionBar
              card={card}
              acknowledgement={acknowledgement}
              changed={changed}
              unread={!callRead}
              onDecided={onDecided}
            />
          ) : (
            <Footer card={card} next={next} takeFocus={decided} />
          )}
        </div>
      </div>
    </>
  )
}

export function CardPane({ id, next }: { id: string; next: string | undefined }): ReactNode {
  const { data: card, error } = useGet<Card>(`/v1${actionLink(id)}/card`, {}, { live: true })
  useTitle(card ? revealed(card.action.summary.slice(0, 80)) : 'Request')
  const pane = useRef<HTMLDivElement>(null)
  // Tab then leads into the card, not through the rest of the list. No button takes the focus.
  useLayoutEffect(() => {
    if (document.activeElement?.closest('.request-row')) pane.current?.focus()
  }, [])
  return (
    <div ref={pane} className="card-pane" tabIndex={-1}>
      <Toolbar action={card?.action} />
      {card ? (
        <LoadedCard card={card} next={next} />
      ) : (
        <div className="card">
          <h1 className="visually-hidden">Request</h1>
          {!error && <Skeleton />}
          {hasCode(error, 'not_found') ? (
            <Empty icon={SearchX} title="No such request">
              It does not exist, or it is not yours to see.
            </Empty>
          ) : (
            <Failure error={error} />
          )}
        </div>
      )}
    </div>
  )
}
