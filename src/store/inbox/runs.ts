import { type SqlBool, sql } from 'kysely'
import { type Run, runKey } from '../../core/run.ts'
import type { Db } from '../tables.ts'

export interface ListedRun {
  run: Run
  isWaiting: boolean
  /** Its latest action that has one of the labels, if any were given. */
  labelled: string | null
}

/** As many of a run's latest actions as its trace holds. The `|| ''` keeps both planners on the run's index. */
const LATEST = sql`(select id, status from actions
  where actions.run_id = substr(runs.key, length(runs.agent) + 2) and actions.agent || '' = runs.agent
  order by id desc limit 500) as latest`

/** Newest first, from just before `before`. */
export async function newestRuns(
  db: Db,
  labels: readonly string[] | undefined,
  limit: number,
  before?: Run,
): Promise<ListedRun[]> {
  const labelled = labels
    ? sql<string | null>`(select id from ${LATEST} where (select 1 from audience
        where action_id = latest.id and label in (${sql.join(labels)}) limit 1) = 1 limit 1)`
    : sql<null>`null`
  const rows = await db
    .selectFrom('runs')
    .select([
      'doc',
      sql<1 | null>`(select 1 from ${LATEST} where status = 'pending_approval' limit 1)`.as('waiting'),
      labelled.as('labelled'),
    ])
    .$if(before !== undefined, (query) => {
      const { created_at, agent, id } = before as Run
      return query.where(sql<SqlBool>`(created_at, key) < (${created_at}, ${runKey(agent, id)})`)
    })
    .orderBy('created_at', 'desc')
    .orderBy('key', 'desc')
    .limit(limit)
    .execute()
  return rows.map(({ doc, waiting, labelled }) => ({
    run: JSON.parse(doc),
    isWaiting: waiting === 1,
    labelled,
  }))
}

export async function runsStartedAt(db: Db, time: number): Promise<Run[]> {
  const rows = await db.selectFrom('runs').select('doc').where('created_at', '=', time).execute()
  return rows.map(({ doc }) => JSON.parse(doc))
}
