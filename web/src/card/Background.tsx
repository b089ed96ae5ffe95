import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import type { Reason } from '../../../src/contract/verdict.ts'
import { formatList } from '../lib/format.ts'
import { Text } from '../text/Text.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Section } from '../ui/Page.tsx'
import { Routing } from './Routing.tsx'
import { describeSeats } from './seats.ts'

const WHY = {
  none: 'Why it ran unasked',
  after_call: 'Why it is reviewed',
  before_call: 'Why it needs approval',
  deny: 'Why it was denied',
}

export function Reasons({ reasons }: { reasons: readonly Reason[] }): ReactNode {
  return reasons.map((reason) => (
    <p key={`${reason.kind} ${reason.name}`}>
      <Text>{reason.text}</Text>
    </p>
  ))
}

export function Background({ card }: { card: Card }): ReactNode {
  const { action, open_seats, approved_by } = card
  return (
    <Section title="Background">
      <Facts>
        {card.user_request !== null && (
          <Fact label="The user’s request">
            <Text>{card.user_request}</Text>
          </Fact>
        )}
        {card.goal !== null && (
          <Fact label="The agent’s claim">
            <Text>{card.goal}</Text>
            <p className="muted small">Its own words, which nobody has checked.</p>
          </Fact>
        )}
        <Fact label={WHY[action.approval]}>
          <Reasons reasons={action.reasons} />
        </Fact>
        {action.status === 'pending_approval' && (
          <Fact label={action.kind === 'ask' ? 'Who can answer' : 'Who must approve'}>
            {open_seats.length > 0 && <p>{describeSeats(open_seats)}</p>}
            {approved_by.length > 0 && (
              <p className="toned" data-tone="good">
                Approved so far by {formatList(approved_by)}
              </p>
            )}
          </Fact>
        )}
        <Routing id={action.action_id} />
      </Facts>
    </Section>
  )
}
