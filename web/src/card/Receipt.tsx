import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { IncidentButton } from '../actions/FollowUp.tsx'
import { formatList, formatTime } from '../lib/format.ts'
import { formatJson } from '../lib/json.ts'
import { Arguments } from '../text/Arguments.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Section } from '../ui/Page.tsx'

const LONGEST_OPEN = 3000

export function Receipt({ card }: { card: Card }): ReactNode {
  const { receipt, action_id } = card.action
  if (!receipt) return null
  const result = <Arguments value={receipt.result ?? null} />
  const long = formatJson(receipt.result ?? null).length > LONGEST_OPEN
  return (
    <Section title="Receipt" actions={!card.you.can_review && <IncidentButton id={action_id} />}>
      <Facts>
        <Fact label="Number">
          <code>{receipt.receipt_id}</code>
        </Fact>
        <Fact label="Made">{formatTime(receipt.executed_at)}</Fact>
        <Fact label="Approved by">{formatList(receipt.approved_by) || 'The policy, without asking'}</Fact>
      </Facts>
      {receipt.truncated && <Callout>The result passed the size limit and was cut.</Callout>}
      {long ? <Disclosure summary="The result">{result}</Disclosure> : result}
    </Section>
  )
}
