import { CircleDot, Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RecordView } from '../../../src/contract/audit.ts'
import { DECIDED, STATUS, StatusBadge } from '../actions/Status.tsx'
import { useGet } from '../api/queries.ts'
import { formatTime } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'
import { Fact, Facts } from '../ui/Facts.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Page, Section } from '../ui/Page.tsx'
import { Moment, Timeline } from '../ui/Timeline.tsx'
import { EntryDetail } from './EntryDetail.tsx'

function Step({ entry }: { entry: RecordView['entries'][number] }): ReactNode {
  const look = Object.entries(STATUS).find(([status]) => entry.type === `action.${status}`)?.[1]
  const title = (
    <>
      <strong className="mono">{entry.type}</strong>
      <Text>{`by ${entry.actor}`}</Text>
    </>
  )
  return (
    <Moment icon={look?.icon ?? CircleDot} tone={look?.tone} title={title} at={entry.at}>
      {typeof entry.content?.message === 'string' && <Text>{entry.content.message}</Text>}
      <Disclosure summary={`Entry ${entry.seq}`}>
        <EntryDetail entry={entry} />
      </Disclosure>
    </Moment>
  )
}

export function StoryPage({ id }: { id: string }): ReactNode {
  const path = `/v1${actionLink(id)}/record`
  const record = useGet<RecordView>(path, {}, { live: true })
  return (
    <Page
      title="Audit trail"
      description={<Text>{id}</Text>}
      actions={
        <>
          <Link className="button" href={actionLink(id)}>
            Open the card
          </Link>
          <a className="button" href={path} download="record.json">
            <Download /> Record with proofs
          </a>
        </>
      }
    >
      <Loaded query={record}>
        {({ tool, agent, status, decisions, entries }) => (
          <>
            <Facts>
              <Fact label="Call">
                <Text>{`${tool}, by ${agent}`}</Text>
              </Fact>
              <Fact label="Status">
                <StatusBadge status={status} />
              </Fact>
              {decisions.map(({ type, by, at, roles }) => (
                <Fact key={`${type} ${by} ${at}`} label="Decision">
                  <strong>{by}</strong> {DECIDED[type as keyof typeof DECIDED] ?? type} it on {formatTime(at)}
                  <p className="muted small">Roles at the time: {roles.join(', ') || 'none'}</p>
                </Fact>
              ))}
            </Facts>
            <Section title="What happened">
              <Timeline>
                {entries.map((entry) => (
                  <Step key={entry.seq} entry={entry} />
                ))}
              </Timeline>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  )
}
