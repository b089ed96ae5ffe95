import type { Entry } from '../../audit/entry.ts'
import type { Db, Tables } from '../tables.ts'

const HEADER = [
  'id',
  'status',
  'agent',
  'tool',
  'run_id',
  'requester',
  'approval',
  'drill',
  'due_at',
] as const

/** An action without its document, which may be large. */
export type ActionHeader = Pick<Tables['actions'], (typeof HEADER)[number]>

export async function actionHeaders(db: Db, ids: readonly string[]): Promise<Map<string, ActionHeader>> {
  if (ids.length === 0) return new Map()
  const rows = await db.selectFrom('actions').select(HEADER).where('id', 'in', ids).execute()
  return new Map(rows.map((row) => [row.id, row]))
}

export function entryHeading(db: Db, seq: number): Promise<Pick<Entry, 'type' | 'at'>> {
  return db.selectFrom('entries').select(['type', 'at']).where('seq', '=', seq).executeTakeFirstOrThrow()
}

export function escalationEntries(db: Db, actionId: string): Promise<Entry[]> {
  const ofAction = db.selectFrom('entries').selectAll().where('action_id', '=', actionId)
  return ofAction.where('type', '=', 'action.escalated').orderBy('seq').execute()
}

/** Call it soon after a load: it reads back from the end of the log. */
export async function lastLoadSeq(db: Db): Promise<number> {
  const loads = db.selectFrom('entries').select('seq').where('type', '=', 'policy.loaded')
  return (await loads.orderBy('seq', 'desc').limit(1).executeTakeFirstOrThrow()).seq
}
