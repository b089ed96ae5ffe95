import { ChevronLeft, ChevronRight, Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLocation } from 'wouter'
import type { Advice, MonthlyReview } from '../../../src/contract/oversight.ts'
import { replayText } from '../../../src/contract/oversight-words.ts'
import { useGet } from '../api/queries.ts'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Page, Section } from '../ui/Page.tsx'
import type { Tone } from '../ui/tone.ts'
import { Findings } from './Findings.tsx'
import { SignOffs } from './SignOffs.tsx'
import { Tabs } from './Tabs.tsx'
import { Sentence } from './Warnings.tsx'

const KINDS: Record<Advice['kind'], [Tone, string]> = {
  threshold: ['good', 'Ask less'],
  hold: ['warn', 'Not yet'],
  gate: ['bad', 'Ask more'],
}
const monthName = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric', timeZone: 'UTC' })

function Suggestion({ advice: { kind, title, text, yaml, replay } }: { advice: Advice }): ReactNode {
  const [tone, caption] = KINDS[kind]
  return (
    <li className="padded stack">
      <h3 className="row">
        <Badge tone={tone}>{caption}</Badge> <Text>{title}</Text>
      </h3>
      <p>
        <Sentence>{text}</Sentence>
      </p>
      {yaml && (
        <pre className="suggested mono">
          <Text>{yaml}</Text>
        </pre>
      )}
      {replay && (
        <p>
          <strong>Replayed over those months.</strong> {replayText(replay)}
        </p>
      )}
    </li>
  )
}

function Decisions({ review: { advice, overdue } }: { review: MonthlyReview }): ReactNode {
  return (
    <>
      <Section
        title="Advice"
        description="From this month and the two before it. Nothing changes until someone edits the file."
      >
        {advice.length === 0 ? (
          <Callout title="Nothing to suggest">
            A threshold takes 50 unedited approvals over eight weeks.
          </Callout>
        ) : (
          <ul className="panel divided">
            {advice.map((one) => (
              <Suggestion key={one.title} advice={one} />
            ))}
          </ul>
        )}
      </Section>
      {overdue.length > 0 && (
        <Section title="Overdue reviews">
          <ul className="panel divided">
            {overdue.map(({ name, owner, review_by }) => (
              <li key={name} className="padded">
                <strong>{name}</strong> was due on {review_by}
                {owner && `, and ${owner} owns it`}.
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  )
}

function Controls({ review: { month, since, until, is_over } }: { review: MonthlyReview }): ReactNode {
  const [, navigate] = useLocation()
  const open = (time: number): void =>
    navigate(`/oversight/months/${new Date(time).toISOString().slice(0, 7)}`)
  return (
    <>
      <Button icon={ChevronLeft} aria-label="The month before" onClick={() => open(Date.parse(since) - 1)} />
      <Button
        icon={ChevronRight}
        aria-label="The month after"
        disabled={!is_over}
        onClick={() => open(Date.parse(until))}
      />
      <a className="button plain" href={`/v1/oversight/months/${month}?format=html`} download>
        <Download /> Download
      </a>
    </>
  )
}

export function MonthPage({ month }: { month: string }): ReactNode {
  const query = useGet<MonthlyReview>(`/v1/oversight/months/${encodeURIComponent(month)}`)
  const { data } = query
  return (
    <Page
      title={
        data
          ? `${monthName.format(Date.parse(data.since))}${data.is_over ? '' : ', so far'}`
          : 'Monthly review'
      }
      description="The month's findings and what to change, for the policy's owners to sign off."
      actions={data && <Controls review={data} />}
    >
      <Tabs current="month" />
      <Loaded query={query}>
        {(review) => (
          <>
            <Findings report={review}>
              <Decisions review={review} />
            </Findings>
            {review.is_over && <SignOffs review={review} />}
          </>
        )}
      </Loaded>
    </Page>
  )
}
