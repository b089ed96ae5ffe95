import { Download, SearchX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { EntryPage, EntryView } from '../../../src/contract/audit.ts'
import { type Query, withQuery } from '../api/client.ts'
import { usePages } from '../api/pages.ts'
import { formatTime } from '../lib/format.ts'
import { storyLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Button } from '../ui/Button.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Field } from '../ui/Field.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { More } from '../ui/More.tsx'
import { Page } from '../ui/Page.tsx'
import { Checkpoint } from './Checkpoint.tsx'
import { EntryDetail } from './EntryDetail.tsx'
import './audit.css'

const FIELDS = [
  { name: 'q', label: 'Text', type: 'search', placeholder: 'Any words' },
  { name: 'type', label: 'Event', type: 'text', placeholder: 'action.rejected' },
  { name: 'actor', label: 'Actor', type: 'text', placeholder: 'Person or agent' },
  { name: 'since', label: 'From (UTC)', type: 'date' },
  { name: 'until', label: 'To (UTC)', type: 'date' },
]

function Entry({ entry }: { entry: EntryView }): ReactNode {
  const { seq, type, actor, facts, at, action_id } = entry
  const line = (
    <span className="entry-line">
      <span className="numeric">{seq}</span>
      <code>{type}</code>
      <Text>{typeof facts.tool === 'string' ? `${actor} · ${facts.tool}` : actor}</Text>
      <time className="numeric" dateTime={at}>
        {formatTime(at)}
      </time>
    </span>
  )
  return (
    <li className="entry">
      <Disclosure summary={line}>
        <EntryDetail entry={entry} />
        {action_id && <Link href={storyLink(action_id)}>This action’s whole story</Link>}
      </Disclosure>
    </li>
  )
}

export function AuditPage(): ReactNode {
  const [query, setQuery] = useState<Query>({})
  const pages = usePages<EntryPage>('/v1/audit/entries', query, { live: false })
  const entries = pages.data?.pages.flatMap((page) => page.entries) ?? []
  const csv = withQuery('/v1/audit/export', { format: 'csv', since: query.since, until: query.until })
  return (
    <Page
      title="Audit"
      description="Every event, in a log that shows any change made to it."
      actions={
        <>
          <a className="button" href={csv} download>
            <Download /> Requests as CSV
          </a>
          <a className="button" href="/v1/audit/export" download>
            <Download /> Whole log
          </a>
        </>
      }
    >
      <Checkpoint />
      <div className="stack">
        <form
          className="filters"
          onSubmit={(event) => {
            event.preventDefault()
            const form = new FormData(event.currentTarget)
            setQuery(Object.fromEntries(FIELDS.map(({ name }) => [name, String(form.get(name)).trim()])))
          }}
        >
          {FIELDS.map(({ label, ...input }) => (
            <Field key={label} label={label}>
              {(control) => <input {...control} {...input} maxLength={200} autoCapitalize="off" />}
            </Field>
          ))}
          <Button type="submit">Search</Button>
        </form>
        <Loaded query={pages}>
          {() => (
            <div className="panel">
              {entries.length === 0 && (
                <Empty
                  icon={SearchX}
                  title={pages.hasNextPage ? 'Nothing in the latest entries' : 'No entry matches'}
                />
              )}
              <ol className="divided" aria-label="Entries">
                {entries.map((entry) => (
                  <Entry key={entry.seq} entry={entry} />
                ))}
              </ol>
              <More pages={pages}>Search older</More>
            </div>
          )}
        </Loaded>
      </div>
    </Page>
  )
}
