import { CheckCheck } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { Link } from 'wouter'
import type { QueuePage, QueueRow } from '../../../src/contract/inbox/reviews.ts'
import { ReviewButtons, SettleButtons } from '../actions/FollowUp.tsx'
import { StatusBadge } from '../actions/Status.tsx'
import { usePages } from '../api/pages.ts'
import { useSteadyRows } from '../approvals/useSteadyRows.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { More } from '../ui/More.tsx'
import { Page } from '../ui/Page.tsx'
import { Segments } from '../ui/Segments.tsx'
import { Ago } from '../ui/Time.tsx'

const STATES = { open: 'To review', flagged: 'Flagged' }

function Item({ row, gone }: { row: QueueRow; gone: boolean }): ReactNode {
  const Buttons = row.needs === 'settle' ? SettleButtons : ReviewButtons
  return (
    <li className="item padded">
      <div className="stack tight">
        <Link href={actionLink(row.action_id)} className="item-title">
          <Text>{row.summary}</Text>
        </Link>
        <p className="row muted small">
          <StatusBadge status={row.status} />
          <span>
            {row.agent} · <Ago at={row.created_at} />
          </span>
        </p>
        {row.review && (
          <p>
            <strong>{row.review.by}</strong> flagged it: <Text>{row.review.message ?? ''}</Text>
          </p>
        )}
      </div>
      {row.can_act && (
        <div className="row item-actions">
          {gone ? <span className="muted">Done</span> : <Buttons id={row.action_id} />}
        </div>
      )}
    </li>
  )
}

function Queue({ state }: { state: keyof typeof STATES }): ReactNode {
  const pages = usePages<QueuePage>('/v1/review-queue', { state })
  const rows = useMemo(() => pages.data?.pages.flatMap((page) => page.actions) ?? [], [pages.data])
  const { slots, handlers } = useSteadyRows(rows)
  return (
    <Loaded query={pages}>
      {() => (
        <div className="panel" {...handlers}>
          {rows.length === 0 && (
            <Empty icon={CheckCheck} title={state === 'open' ? 'Nothing to review' : 'Nothing was flagged'} />
          )}
          <ul className="divided">
            {slots.map(({ row, gone }) => (
              <Item key={row.action_id} row={row} gone={gone} />
            ))}
          </ul>
          <More pages={pages} />
        </div>
      )}
    </Loaded>
  )
}

export function ReviewPage(): ReactNode {
  const [state, setState] = useState<keyof typeof STATES>('open')
  return (
    <Page
      title="Review"
      description="Calls that ran first and are checked afterwards, and calls whose outcome nobody knows."
      actions={<Segments label="Show" options={STATES} value={state} onChange={setState} />}
    >
      <Queue key={state} state={state} />
    </Page>
  )
}
