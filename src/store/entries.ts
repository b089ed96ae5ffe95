import type { Entry } from '../audit/entry.ts'
import type { Db, Tables } from './tables.ts'

/** An entry without its content, which may be large. */
export type EntryHeader = Pick<Entry, 'seq' | 'at' | 'type' | 'actor' | 'action_id' | 'facts'>

export function headersAfter(db: Db, seq: number, limit: number): Promise<EntryHeader[]> {
  const headers = db.selectFrom('entries').select(['seq', 'at', 'type', 'actor', 'action_id', 'facts'])
  return headers.where('seq', '>', seq).orderBy('seq').limit(limit).execute()
}

export type ActionEntry = Pick<Entry, 'seq' | 'at' | 'type'> & { action_id: string } & Pick<
    Tables['actions'],
    'agent' | 'tool' | 'run_id' | 'status' | 'requester' | 'drill'
  >

/** The `action.*` and `run.paused` entries after `from`, up to `to`, of one agent or of all. */
export function actionEntriesBetween(
  db: Db,
  from: number,
  to: number,
  agent?: string,
): Promise<ActionEntry[]> {
  return db
    .selectFrom('entries')
    .crossJoin('actions')
    .whereRef('actions.id', '=', 'entries.action_id')
    .select([
      'seq',
      'at',
      'type',
      'id as action_id',
      'agent',
      'tool',
      'run_id',
      'status',
      'requester',
      'drill',
    ])
    .where('seq', '>', from)
    .where('seq', '<=', to)
    .where((eb) => eb('type', 'like', 'action.%').or('type', '=', 'run.paused'))
    .$if(agent !== undefined, (query) => query.where('agent', '=', agent as string))
    .orderBy('seq')
    .execute()
}
