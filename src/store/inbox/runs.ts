import { type SqlBool, sql } from 'kysely'
import { type Run, runKey } from '../../core/run.ts'
import type { Db } from '../tables.ts'

export interface ListedRun {
  run: Run
  isWaiting: boolean
  /** One of the labels sees one of its actions. */
  isSeen: boolean
}

/** The `|| ''` keeps both planners on the run's index. */
const OF_RUN = sql`actions.run_id = substr(runs.key, length(runs.agent) + 2) and actions.agent || '' = runs.agent`

/** Newest first, from just before `before`. */
export async function newestRuns(
  db: Db,
  labels: readonly string[],
  limit: number,
  before?: Run,
): Promise<ListedRun[]> {
  const seen = sql`select 1 from audience where action_id = actions.id and label in (${sql.join(labels)}) limit 1`
  const rows = await db
    .selectFrom('runs')
    .select([
      'doc',
      sql<1 | null>`(select 1 from actions where ${OF_RUN} and status || '' = 'pending_approval' limit 1)`.as(
        'waiting',
      ),
      sql<1 | null>`(select 1 from actions where ${OF_RUN} and (${seen}) = 1 limit 1)`.as('seen'),
    ])
    .$if(before !== undefined, (query) => {
      const { created_at, agent, id } = before as Run
      return query.where(sql<SqlBool>`(created_at, key) < (${created_at}, ${runKey(agent, id)})`)
    })
    .orderBy('created_at', 'desc')
    .orderBy('key', 'desc')
    .limit(limit)
    .execute()
  return rows.map(({ doc, waiting, seen }) => ({
    run: JSON.parse(doc),
    isWaiting: waiting === 1,
    isSeen: seen === 1,
  }))
}

export async function runsStartedAt(db: Db, time: number): Promise<Run[]> {
  const rows = await db.selectFrom('runs').select('doc').where('created_at', '=', time).execute()
  return rows.map(({ doc }) => JSON.parse(doc))
}
