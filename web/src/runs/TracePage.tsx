import { CircleStop, ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Trace } from '../../../src/contract/inbox/runs.ts'
import type { RunSummary } from '../../../src/contract/runs.ts'
import { StatusBadge } from '../actions/Status.tsx'
import { post, withQuery } from '../api/client.ts'
import { useGet } from '../api/queries.ts'
import { formatCost, formatCount, formatTime } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { ConfirmButton } from '../ui/Confirm.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Page, Section } from '../ui/Page.tsx'
import { Stat, Stats } from '../ui/Stats.tsx'
import { Timeline } from '../ui/Timeline.tsx'
import { RunStatus } from './RunStatus.tsx'
import { TraceStep } from './TraceStep.tsx'

function Overview({ run }: { run: RunSummary }): ReactNode {
  const { model_calls, input_tokens, output_tokens, cost } = run.usage
  return (
    <div className="stack">
      <Facts>
        <Fact label="Status">
          <div className="row">
            <RunStatus status={run.status} />
            {run.untrusted && (
              <Badge tone="warn" icon={ShieldAlert}>
                Read untrusted content
              </Badge>
            )}
          </div>
        </Fact>
        {run.user_request !== null && (
          <Fact label="The user’s request">
            <Text>{run.user_request}</Text>
          </Fact>
        )}
        {run.deadline && <Fact label="Deadline">{formatTime(run.deadline)}</Fact>}
        {run.summary !== null && (
          <Fact label="Closing words">
            <Text>{run.summary}</Text>
          </Fact>
        )}
      </Facts>
      <Stats>
        <Stat label="Model calls" value={formatCount(model_calls)} />
        <Stat label="Tokens" value={formatCount(input_tokens + output_tokens)} />
        <Stat label={run.ended_at ? 'Cost' : 'Cost so far'} value={formatCost(cost)} />
      </Stats>
    </div>
  )
}

function NotDone({ calls }: { calls: Trace['not_done'] }): ReactNode {
  return (
    <Section title="Not done" description="Calls that the agent asked for and that never took effect.">
      <ul className="panel divided">
        {calls.map(({ action_id, summary, status }) => (
          <li key={action_id} className="item padded">
            <Link href={actionLink(action_id)} className="item-title">
              <Text>{summary}</Text>
            </Link>
            <StatusBadge status={status} />
          </li>
        ))}
        {calls.length === 0 && <li className="padded muted">None.</li>}
      </ul>
    </Section>
  )
}

export function TracePage({ id, agent }: { id: string; agent: string | null }): ReactNode {
  const path = `/v1/runs/${encodeURIComponent(id)}`
  const trace = useGet<Trace>(`${path}/trace`, { agent }, { live: true })
  const requester = trace.data?.run.requester
  const stop = trace.data?.can_stop && (
    <ConfirmButton
      button={{ icon: CircleStop, children: 'Stop run' }}
      title="Stop this run"
      confirm="Stop it"
      danger
      note={{ label: 'Reason' }}
      run={(reason) => post(withQuery(`${path}/stop`, { agent }), { reason })}
    >
      <p className="muted">
        Its waiting requests end unsent, and its later calls are refused. This cannot be undone.
      </p>
    </ConfirmButton>
  )
  return (
    <Page
      title="Run"
      description={
        <Text>{[id, agent, requester && `for ${requester.name}`].filter(Boolean).join(' · ')}</Text>
      }
      actions={stop}
    >
      <Loaded query={trace}>
        {({ run, items, not_done }) => (
          <>
            <Overview run={run} />
            <Section title="Trace" description="Model calls and their cost are as the agent reports them.">
              <Timeline>
                {items.map((item, index) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: steps need not have ids, and hold no state
                  <TraceStep key={index} item={item} />
                ))}
              </Timeline>
            </Section>
            {(run.ended_at !== null || not_done.length > 0) && <NotDone calls={not_done} />}
          </>
        )}
      </Loaded>
    </Page>
  )
}
