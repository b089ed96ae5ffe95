import { sql } from 'kysely'
import type { Action } from '../../core/action.ts'
import type { Db } from '../tables.ts'

/** These actions in this order, without their results, which may be large. */
export async function actionsWithoutResults(
  db: Db,
  ids: readonly string[],
  approval?: 'after_call',
): Promise<Action[]> {
  if (ids.length === 0) return []
  let query = db.selectFrom('actions').select(['id', 'doc']).where('id', 'in', ids)
  if (approval) query = query.where('approval', '=', approval)
  const docs = new Map((await query.execute()).map(({ id, doc }) => [id, doc]))
  return ids.flatMap((id): Action[] => (docs.has(id) ? [JSON.parse(docs.get(id) as string)] : []))
}

/** The latest earlier actions of a run that may hold untrusted content: results of these tools, or evidence. */
export async function possiblyUntrustedIds(
  db: Db,
  { id, agent, run_id }: Action,
  tools: readonly string[],
  limit: number,
): Promise<string[]> {
  const rows = await db
    .selectFrom('actions')
    .select('id')
    .where('run_id', '=', run_id)
    .where('id', '<', id)
    // The `|| ''` keeps both planners on the run's index.
    .where(sql`agent || ''`, '=', agent)
    .where('drill', '=', 0)
    .where((eb) =>
      eb.or([
        ...(tools.length > 0 ? [eb(sql`tool || ''`, 'in', tools)] : []),
        eb('doc', 'like', '%"evidence":[{%'),
      ]),
    )
    .orderBy('id', 'desc')
    .limit(limit)
    .execute()
  return rows.map((row) => row.id)
}
