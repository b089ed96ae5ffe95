import { CircleCheck, CircleX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { Text } from '../text/Text.tsx'

export function Consequences({ card }: { card: Card }): ReactNode {
  return (
    <dl className="consequences panel">
      <div data-tone="good">
        <dt>
          <CircleCheck />
          {card.action.kind === 'ask' ? 'If you answer' : 'If approved'}
        </dt>
        <dd>
          <Text>{card.if_approved}</Text>
        </dd>
      </div>
      <div data-tone="bad">
        <dt>
          <CircleX />
          If rejected
        </dt>
        <dd>
          <Text>{card.if_rejected}</Text>
        </dd>
      </div>
    </dl>
  )
}
