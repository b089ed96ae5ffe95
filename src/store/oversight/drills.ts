import { sql } from 'kysely'
import type { Db } from '../tables.ts'
import { oversightDb } from './schema.ts'

const IDS_PER_QUERY = 500
const RECENT_AUDIENCE = 400

export async function noteDrillSource(db: Db, source_id: string, drill_id: string): Promise<void> {
  await oversightDb(db).insertInto('drill_sources').values({ source_id, drill_id }).execute()
}

/** The drills that hold a copy of these actions' content. */
export async function drillsMadeFrom(db: Db, ids: readonly string[]): Promise<string[]> {
  const drills: string[] = []
  for (let from = 0; from < ids.length; from += IDS_PER_QUERY) {
    const rows = await oversightDb(db)
      .selectFrom('drill_sources')
      .select('drill_id')
      .where('source_id', 'in', ids.slice(from, from + IDS_PER_QUERY))
      .execute()
    drills.push(...rows.map(({ drill_id }) => drill_id))
  }
  return drills
}

/** The latest real requests that were put to this audience, however many ungated calls lie between them. */
export function latestRequestsTo(db: Db, label: string): Promise<{ id: string; tool: string }[]> {
  const latest = db
    .selectFrom('audience')
    .select('action_id')
    .where('label', '=', label)
    .orderBy('action_id', 'desc')
    .limit(RECENT_AUDIENCE)
  return db
    .selectFrom('actions')
    .select(['id', 'tool'])
    .where('id', 'in', latest)
    .where(sql`approval || ''`, '=', 'before_call')
    .where('drill', '=', 0)
    .execute()
}
