import { Bot, Fingerprint, ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { Risks } from '../actions/Risks.tsx'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Ago } from '../ui/Time.tsx'

const LONG_SUMMARY = 140

export function Heading({ card }: { card: Card }): ReactNode {
  const { agent, requester, summary, created_at, requires_passkey } = card.action
  return (
    <div className="card-heading">
      <p className="byline muted">
        <Bot />
        <span>
          <strong>{agent}</strong>
          {requester && (
            <>
              {' '}
              for <strong>{requester.name}</strong> ({requester.verified ? 'verified' : 'claimed'})
            </>
          )}{' '}
          · <Ago at={created_at} />
        </span>
      </p>
      <h1 className={summary.length > LONG_SUMMARY ? 'long' : undefined}>
        <Text>{summary}</Text>
      </h1>
      <div className="row">
        {card.tainted && (
          <Badge tone="warn" icon={ShieldAlert}>
            Read untrusted content
          </Badge>
        )}
        <Risks risks={card.risks} />
        {requires_passkey && <Badge icon={Fingerprint}>Needs your passkey</Badge>}
      </div>
    </div>
  )
}
