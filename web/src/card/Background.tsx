import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { Text } from '../text/Text.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Section } from '../ui/Page.tsx'
import { Reasons } from './Reasons.tsx'
import { Routing } from './Routing.tsx'

const WHY = {
  none: 'Why it ran unasked',
  after_call: 'Why it is reviewed',
  before_call: 'Why it had to wait',
  deny: 'Why it was denied',
}

export function Background({ card }: { card: Card }): ReactNode {
  const { action } = card
  return (
    <Section title="Background">
      <Facts>
        <Fact label="The user’s request">
          {card.user_request === null ? (
            <span className="muted">The agent reported none.</span>
          ) : (
            <Text>{card.user_request}</Text>
          )}
        </Fact>
        {card.goal !== null && (
          <Fact label="The agent’s claim">
            <Text>{card.goal}</Text>
            <p className="muted small">Its own words, which nobody has checked.</p>
          </Fact>
        )}
        {action.status !== 'pending_approval' && (
          <Fact label={WHY[action.approval]}>
            <Reasons reasons={action.reasons} />
          </Fact>
        )}
        <Routing id={action.action_id} />
      </Facts>
    </Section>
  )
}
