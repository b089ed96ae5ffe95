import { Waypoints } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import { useSearch } from 'wouter/use-browser-location'
import type { RunPage } from '../../../src/contract/inbox/runs.ts'
import type { RunSummary } from '../../../src/contract/runs.ts'
import { usePages } from '../api/pages.ts'
import { useBoard } from '../controls/switches.ts'
import { formatCost, plural } from '../lib/format.ts'
import { runLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Filter } from '../ui/Filter.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { More } from '../ui/More.tsx'
import { Page } from '../ui/Page.tsx'
import { Ago } from '../ui/Time.tsx'
import { RunStatus } from './RunStatus.tsx'
import { TracePage } from './TracePage.tsx'

const LONGEST = 200

function Run({ run }: { run: RunSummary }): ReactNode {
  const { model_calls, input_tokens, output_tokens, cost } = run.usage
  const title = run.user_request || run.run_id
  return (
    <li className="item padded">
      <div className="stack tight">
        <Link href={runLink(run.agent, run.run_id)} className="item-title">
          <Text>{title.length > LONGEST ? `${title.slice(0, LONGEST)}…` : title}</Text>
        </Link>
        <p className="muted small">
          {run.agent}
          {run.requester && ` for ${run.requester.name}`} · <Ago at={run.created_at} />
          {model_calls > 0 &&
            ` · ${plural(model_calls, 'model call')} · ${plural(input_tokens + output_tokens, 'token')} · ${formatCost(cost)}`}
        </p>
      </div>
      <RunStatus status={run.status} />
    </li>
  )
}

function RunList(): ReactNode {
  const [agent, setAgent] = useState('')
  const agents = useBoard().data?.agents.map(({ name }) => name)
  const pages = usePages<RunPage>('/v1/runs', { agent })
  const runs = pages.data?.pages.flatMap((page) => page.runs) ?? []
  return (
    <Page
      title="Runs"
      description="Each piece of work that an agent took on, newest first."
      actions={<Filter noun="agent" names={agents} value={agent} onChange={setAgent} />}
    >
      <Loaded query={pages}>
        {() => (
          <div className="panel">
            {runs.length === 0 && (
              <Empty icon={Waypoints} title="No runs yet">
                <p>
                  A run starts when an agent sends a <code>run_id</code> with a call.
                </p>
              </Empty>
            )}
            <ul className="divided">
              {runs.map((run) => (
                <Run key={runLink(run.agent, run.run_id)} run={run} />
              ))}
            </ul>
            <More pages={pages} />
          </div>
        )}
      </Loaded>
    </Page>
  )
}

export function RunsPage(): ReactNode {
  // The router's own `useSearchParams` decodes twice, and would take the run `%41` for the run `A`.
  const query = new URLSearchParams(useSearch())
  const id = query.get('run')
  return id === null ? <RunList /> : <TracePage id={id} agent={query.get('agent')} />
}
