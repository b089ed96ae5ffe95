import { CircleCheck, CircleX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { formatList } from '../lib/format.ts'
import { Text } from '../text/Text.tsx'
import { Reasons } from './Reasons.tsx'
import { describeSeats } from './seats.ts'

/** What hangs on the decision, and why it is anyone's to make. */
export function Consequences({ card }: { card: Card }): ReactNode {
  const { action, open_seats, approved_by } = card
  const asks = action.kind === 'ask'
  return (
    <dl className="consequences panel">
      <div>
        <dt data-tone="good">
          <CircleCheck />
          {asks ? 'If you answer' : 'If approved'}
        </dt>
        <dd>
          <Text>{card.if_approved}</Text>
        </dd>
      </div>
      <div>
        <dt data-tone="bad">
          <CircleX />
          If rejected
        </dt>
        <dd>
          <Text>{card.if_rejected}</Text>
        </dd>
      </div>
      <div className="grounds">
        <dt>{asks ? 'Why you are asked' : 'Why it needs approval'}</dt>
        <dd>
          <Reasons reasons={action.reasons} />
        </dd>
      </div>
      <div className="grounds">
        <dt>{asks ? 'Who can answer' : `Who must ${approved_by.length > 0 ? 'still ' : ''}approve`}</dt>
        <dd>
          <p>{describeSeats(open_seats)}</p>
          {approved_by.length > 0 && (
            <p className="toned" data-tone="good">
              Approved so far by {formatList(approved_by)}
            </p>
          )}
        </dd>
      </div>
    </dl>
  )
}
