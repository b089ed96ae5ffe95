import type { Db } from '../tables.ts'
import { inboxDb } from './schema.ts'

/** Removes all that the history learnt from these actions. */
export async function eraseContent(db: Db, actionIds: readonly string[]): Promise<void> {
  if (actionIds.length > 0)
    await inboxDb(db).deleteFrom('history').where('action_id', 'in', actionIds).execute()
}
