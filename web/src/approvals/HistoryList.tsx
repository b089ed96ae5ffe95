import { History } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { ActionPage } from '../../../src/contract/actions.ts'
import { StatusBadge } from '../actions/Status.tsx'
import type { Query } from '../api/client.ts'
import { usePages } from '../api/pages.ts'
import { Empty } from '../ui/Empty.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { More } from '../ui/More.tsx'
import { Ago } from '../ui/Time.tsx'
import { RequestRow } from './RequestRow.tsx'
import { useSteadyRows } from './useSteadyRows.ts'

export function HistoryList({ filters }: { filters: Query }): ReactNode {
  const pages = usePages<ActionPage>('/v1/actions', { ...filters, limit: 25 })
  const rows = useMemo(() => pages.data?.pages.flatMap((page) => page.actions) ?? [], [pages.data])
  const { slots, handlers } = useSteadyRows(rows)
  return (
    <Loaded query={pages}>
      {() => (
        <div className="list-scroll" {...handlers}>
          {rows.length === 0 && <Empty icon={History} title="No calls yet" />}
          <ul aria-label="Past requests">
            {slots.map(({ row }) => (
              <RequestRow key={row.action_id} row={row}>
                <Ago at={row.created_at} />
                <StatusBadge status={row.status} />
              </RequestRow>
            ))}
          </ul>
          <More pages={pages} />
        </div>
      )}
    </Loaded>
  )
}
