import { Check, CheckCheck, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { SecondOpinion, SecondReview, SecondReviews } from '../../../src/contract/oversight.ts'
import { post } from '../api/client.ts'
import { useChange, useGet } from '../api/queries.ts'
import { actionLink } from '../lib/links.ts'
import { Arguments } from '../text/Arguments.tsx'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Callout, Failure } from '../ui/Callout.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { NoteField } from '../ui/NoteField.tsx'
import { Page } from '../ui/Page.tsx'
import { Tabs } from './Tabs.tsx'

function Background({ review: { context, reasons } }: { review: SecondReview }): ReactNode {
  const facts: { label: string; text: string | undefined; untrusted?: boolean }[] = [
    { label: 'Why it was asked', text: reasons.join(' ') },
    { label: 'The user asked', text: context.user_request },
    { label: "The agent's goal", text: context.goal },
    ...(context.evidence ?? []).map(({ source, ...piece }, index) => ({
      label: `Evidence ${index + 1}: ${source}`,
      ...piece,
    })),
  ]
  return (
    <Facts>
      {facts.map(
        ({ label, text, untrusted }) =>
          text && (
            <Fact key={label} label={<Text>{label}</Text>}>
              {untrusted && <Badge tone="warn">Untrusted</Badge>} <Text>{text}</Text>
            </Fact>
          ),
      )}
    </Facts>
  )
}

function Question({
  review,
  onAnswer,
}: {
  review: SecondReview
  onAnswer: (actionId: string) => void
}): ReactNode {
  const [message, setMessage] = useState('')
  const answer = useChange(
    (verdict: SecondOpinion['verdict']) =>
      post<{ action_id: string }>(`/v1/second-reviews/${review.id}`, {
        verdict,
        message: message || undefined,
      }),
    ({ action_id }) => onAnswer(action_id),
  )
  return (
    <article className="stack second-review">
      <div>
        <h2>
          <Text>{review.summary}</Text>
        </h2>
        <p className="muted small">
          <Text>{review.tool}</Text>, by {review.agent}
          {review.requester && ` for ${review.requester}`}
        </p>
      </div>
      <Arguments value={review.arguments} />
      <Background review={review} />
      <NoteField label="Why (optional)" value={message} onChange={setMessage} />
      <Failure error={answer.error} />
      <div className="row">
        <Button icon={Check} disabled={answer.isPending} onClick={() => answer.mutate('agree')}>
          I would approve it
        </Button>
        <Button icon={X} disabled={answer.isPending} onClick={() => answer.mutate('disagree')}>
          I would not
        </Button>
      </div>
    </article>
  )
}

export function SecondReviewsPage(): ReactNode {
  const query = useGet<SecondReviews>('/v1/second-reviews')
  const [answered, setAnswered] = useState<string>()
  return (
    <Page
      title="Second reviews"
      description="Calls that were already made, drawn at random. You learn who approved one only after you answer."
    >
      <Tabs current="second" />
      {answered && (
        <Callout tone="good" role="status" title="Your answer is recorded">
          <p>
            <Link href={actionLink(answered)}>See the first review</Link>
          </p>
        </Callout>
      )}
      <Loaded query={query}>
        {({ second_reviews: [next] }) =>
          next ? (
            <Question key={next.id} review={next} onAnswer={setAnswered} />
          ) : (
            <div className="panel">
              <Empty icon={CheckCheck} title="No second review waits for you" />
            </div>
          )
        }
      </Loaded>
    </Page>
  )
}
