import { sql } from 'kysely'
import type { Action } from '../../core/action.ts'
import { BULK } from '../bulk.ts'
import type { Db } from '../tables.ts'

/** A run's latest actions before `id`, and whether each may hold untrusted content: a result of these tools, or evidence. */
export async function earlierInRun(
  db: Db,
  { id, agent, run_id }: Pick<Action, 'id' | 'agent' | 'run_id'>,
  tools: readonly string[],
  limit: number,
): Promise<{ id: string; isSuspect: boolean }[]> {
  const rows = await db
    .selectFrom('actions')
    .select([
      'id',
      'tool',
      sql<1 | null>`case when coalesce(${BULK}, doc) like '%"evidence":[{%' then 1 end`.as('evidence'),
    ])
    .where('run_id', '=', run_id)
    .where('id', '<', id)
    // The `|| ''` keeps both planners on the run's index.
    .where(sql`agent || ''`, '=', agent)
    .where('drill', '=', 0)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute()
  return rows.map((row) => ({ id: row.id, isSuspect: row.evidence === 1 || tools.includes(row.tool) }))
}
