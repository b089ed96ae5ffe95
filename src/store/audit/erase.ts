import { type SqlBool, sql } from 'kysely'
import type { Action } from '../../core/action.ts'
import { type Run, runKey } from '../../core/run.ts'
import { actionFromRow, BULK } from '../bulk.ts'
import type { Db } from '../tables.ts'

const SCAN_ROWS = 100

/** Removes the content of these entries, or of all of these actions' entries. Returns those that had any. */
export async function blankEntries(
  db: Db,
  column: 'seq' | 'action_id',
  values: readonly (string | number)[],
): Promise<{ seq: number; action_id: string | null }[]> {
  if (values.length === 0) return []
  const blanked = await db
    .updateTable('entries')
    .set({ salt: null, content: null })
    .where(column, 'in', values)
    .where('content', 'is not', null)
    .returning(['seq', 'action_id'])
    .execute()
  return blanked.sort((a, b) => a.seq - b.seq)
}

/** The actions among `ids` that have no entry after `seq`. */
export async function quietSince(db: Db, ids: readonly string[], seq: number): Promise<string[]> {
  if (ids.length === 0) return []
  const rows = await db
    .selectFrom('entries')
    .select('action_id')
    .where('action_id', 'in', ids)
    .groupBy('action_id')
    .having((eb) => eb.fn.max('seq'), '<=', seq)
    .execute()
  return rows.map(({ action_id }) => action_id as string)
}

/** Whether a run has an action that is open, or that ended at `time` or later. */
export async function runIsActive(db: Db, agent: string, runId: string, time: number): Promise<boolean> {
  const active = db
    .selectFrom('actions')
    .select('id')
    .where('run_id', '=', runId)
    // The concatenation keeps the planner off the index by agent, which is far longer.
    .where(sql`agent || ''`, '=', agent)
    .where((eb) => eb.or([eb('settled_at', 'is', null), eb('settled_at', '>=', time)]))
  return (await active.orderBy('id', 'desc').limit(1).executeTakeFirst()) !== undefined
}

/** Removes a run's saved state and steps. True if it had any. */
export async function deleteRunContent(db: Db, key: string): Promise<boolean> {
  const states = await db.deleteFrom('run_states').where('key', '=', key).executeTakeFirstOrThrow()
  const steps = await db.deleteFrom('run_steps').where('run_key', '=', key).executeTakeFirstOrThrow()
  return states.numDeletedRows + steps.numDeletedRows > 0n
}

/** The mark that holds when content was first found in a run that is older than the retention. */
export const lateContentMark = (key: string): string => `late-content:${key}`

/** Runs that began before `time`, oldest first, from just after `after`. `hasRows` is for saved state or steps. */
export async function runsBefore(
  db: Db,
  time: number,
  limit: number,
  after?: Run,
): Promise<{ run: Run; hasRows: boolean; noted: number | undefined }[]> {
  const from = after ? runKey(after.agent, after.id) : ''
  const rows = await db
    .selectFrom('runs')
    .select([
      'doc',
      sql<1 | null>`coalesce((select 1 from run_states where run_states.key = runs.key),
        (select 1 from run_steps where run_key = runs.key limit 1))`.as('stored'),
      sql<string | null>`(select value from marks where marks.key = ${lateContentMark('')} || runs.key)`.as(
        'noted',
      ),
    ])
    .where('created_at', '<', time)
    .where(sql<SqlBool>`(created_at, key) > (${after?.created_at ?? 0}, ${from})`)
    .orderBy('created_at')
    .orderBy('key')
    .limit(limit)
    .execute()
  return rows.map(({ doc, stored, noted }) => ({
    run: JSON.parse(doc),
    hasRows: stored === 1,
    noted: noted === null ? undefined : Number(noted),
  }))
}

export async function* everyAction(db: Db, withResults: boolean): AsyncGenerator<Action> {
  const result = withResults ? sql<string | null>`result` : sql<null>`null`
  for (let after = ''; ; ) {
    const page = db.selectFrom('actions').where('id', '>', after).orderBy('id').limit(SCAN_ROWS)
    const rows = await page.select(['doc', BULK.as('bulk'), result.as('result')]).execute()
    if (rows.length === 0) return
    for (const action of rows.map(actionFromRow)) {
      after = action.id
      yield action
    }
  }
}

/** Each run's document, with the JSON texts of its saved state and steps. */
export async function* everyRun(db: Db): AsyncGenerator<{ doc: string; texts: string[] }> {
  for (let after = ''; ; ) {
    const runs = await db
      .selectFrom('runs')
      .leftJoin('run_states', 'run_states.key', 'runs.key')
      .select(['runs.key', 'doc', 'state'])
      .where('runs.key', '>', after)
      .orderBy('runs.key')
      .limit(SCAN_ROWS)
      .execute()
    if (runs.length === 0) return
    for (const { key, doc, state } of runs) {
      after = key
      const steps = await db.selectFrom('run_steps').select('doc').where('run_key', '=', key).execute()
      yield { doc, texts: [state ?? 'null', ...steps.map((step) => step.doc)] }
    }
  }
}
