import { CirclePause, Flag, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { describeSwitch } from '../controls/switches.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Callout } from '../ui/Callout.tsx'

/** What has happened around the action: pauses, a review, an undo, erasure. */
export function Notices({ card }: { card: Card }): ReactNode {
  const { held_by, review, undoes, undone_by } = card
  return (
    <>
      {held_by.length > 0 && (
        <Callout
          tone="warn"
          icon={CirclePause}
          title="Even if approved, it is held until the pause is lifted."
        >
          {held_by.map((held) => (
            <Text key={held.kind}>{describeSwitch(held)}</Text>
          ))}
        </Callout>
      )}
      {review && (
        <Callout
          tone={review.outcome === 'flag' ? 'bad' : 'good'}
          icon={review.outcome === 'flag' ? Flag : undefined}
          title={`${review.by} ${review.outcome === 'flag' ? 'flagged it' : 'found it fine'}.`}
        >
          {review.message && <Text>{review.message}</Text>}
        </Callout>
      )}
      {undoes && (
        <Callout icon={Undo2}>
          <p>
            This undoes <Link href={actionLink(undoes)}>an earlier call</Link>.
          </p>
        </Callout>
      )}
      {undone_by && (
        <Callout icon={Undo2}>
          <p>
            <Link href={actionLink(undone_by)}>An undo</Link> has been proposed.
          </p>
        </Callout>
      )}
      {card.history_behind && (
        <Callout>Still comparing with the latest calls, so a flag may be missing.</Callout>
      )}
      {card.action.erased && <Callout>Its arguments, evidence and result have been erased.</Callout>}
    </>
  )
}
