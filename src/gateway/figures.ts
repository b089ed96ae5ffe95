import { OPEN_STATUSES } from '../contract/actions.ts'
import { countByStatus } from '../store/actions.ts'
import type { Gateway } from './gateway.ts'

/** The actions, on all nodes, that someone still has to deal with. */
export function countUnfinished({ store }: Gateway): Promise<{ status: string; count: number }[]> {
  const statuses = [...OPEN_STATUSES, 'outcome_unknown'] as const
  return Promise.all(
    statuses.map(async (status) => ({ status, count: await countByStatus(store.db, status) })),
  )
}
