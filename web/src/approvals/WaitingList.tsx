import { ArrowDownUp } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { InboxPage, InboxRow } from '../../../src/contract/inbox/list.ts'
import { revealed } from '../../../src/contract/inbox/reveal.ts'
import type { Assignments } from '../../../src/contract/notify.ts'
import type { Pages } from '../api/pages.ts'
import { useGet } from '../api/queries.ts'
import { Button } from '../ui/Button.tsx'
import { More } from '../ui/More.tsx'
import { TimeLeft } from '../ui/Time.tsx'
import { BulkReject, MOST_SELECTED } from './BulkReject.tsx'
import { RequestRow } from './RequestRow.tsx'
import { useSteadyRows } from './useSteadyRows.ts'

function progress({ voted, approved_by, approvals_missing }: InboxRow, assigned: boolean): string {
  const needed = approved_by.length + approvals_missing
  if (voted) return 'You approved'
  return [assigned && 'Your turn', needed > 1 && `${approved_by.length} of ${needed}`]
    .filter(Boolean)
    .join(' · ')
}

export function WaitingList({
  rows,
  pages,
}: {
  rows: readonly InboxRow[]
  pages: Pages<InboxPage>
}): ReactNode {
  const { slots, outOfDate, update, handlers } = useSteadyRows(rows)
  const assigned = useGet<Assignments>('/v1/assignments', {}, { live: true }).data?.action_ids ?? []
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set())
  const selectable = rows.filter((row) => row.can_decide || row.voted).slice(0, MOST_SELECTED)
  const selected = selectable.filter((row) => ticked.has(row.action_id))
  const all = selected.length > 0 && selected.length === selectable.length
  const toggle = (id: string): void => {
    const next = new Set(ticked)
    if (!next.delete(id)) next.add(id)
    setTicked(next)
  }

  return (
    <>
      <div className="list-bar">
        <label className="tick">
          <input
            type="checkbox"
            aria-label="Select all"
            disabled={selectable.length === 0}
            checked={all}
            onChange={() => setTicked(new Set(all ? [] : selectable.map((row) => row.action_id)))}
          />
        </label>
        {selected.length > 0 ? (
          <BulkReject rows={selected} onDone={() => setTicked(new Set())} />
        ) : outOfDate ? (
          <Button variant="quiet" icon={ArrowDownUp} onClick={update}>
            The list changed. Sort again
          </Button>
        ) : (
          <span className="muted">Soonest to expire first</span>
        )}
      </div>
      <div className="list-scroll" {...handlers}>
        <ul aria-label="Waiting requests">
          {slots.map(({ row, gone }) => (
            <RequestRow
              key={row.action_id}
              row={row}
              gone={gone}
              note={gone ? undefined : progress(row, assigned.includes(row.action_id))}
              checkbox={
                <label className="tick">
                  <input
                    type="checkbox"
                    aria-label={`Select: ${revealed(row.summary)}`}
                    disabled={!selectable.includes(row)}
                    checked={selected.includes(row)}
                    onChange={() => toggle(row.action_id)}
                  />
                </label>
              }
            >
              {gone ? <span className="nowrap">No longer listed</span> : <TimeLeft until={row.expires_at} />}
            </RequestRow>
          ))}
        </ul>
        <More pages={pages} />
      </div>
    </>
  )
}
