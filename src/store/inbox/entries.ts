import { sql } from 'kysely'
import type { Entry } from '../../audit/entry.ts'
import { BULK_BYTES } from '../bulk.ts'
import type { Db } from '../tables.ts'

export type Note = Pick<Entry, 'at' | 'type' | 'actor' | 'action_id' | 'facts' | 'content'>

/** These actions' entries of the given types, oldest first. */
export async function entriesOfType(
  db: Db,
  actionIds: readonly string[],
  types: readonly string[],
): Promise<Note[]> {
  if (actionIds.length === 0) return []
  const rows = await db
    .selectFrom('entries')
    .select(['seq', 'at', 'type', 'actor', 'action_id', 'facts', 'content'])
    .where('action_id', 'in', actionIds)
    .where('type', 'in', types)
    .execute()
  return rows.sort((a, b) => a.seq - b.seq)
}

/** How large the actions are that ended between two entries, in the order of the log. */
export function endingSizes(db: Db, after: number, upTo: number): Promise<{ seq: number; bytes: number }[]> {
  return db
    .selectFrom('entries')
    .select([
      'seq',
      sql<number>`(select octet_length(doc) + coalesce(${BULK_BYTES}, 0) from actions where id = entries.action_id)`.as(
        'bytes',
      ),
    ])
    .where('seq', '>', after)
    .where('seq', '<=', upTo)
    .where('type', 'in', ['action.executed', 'action.failed', 'action.rejected'])
    .orderBy('seq')
    .execute()
}
