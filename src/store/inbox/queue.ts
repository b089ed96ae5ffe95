import { type SqlBool, sql } from 'kysely'
import { hasStatus } from '../actions.ts'
import type { Db } from '../tables.ts'
import { type InboxTables, inboxDb } from './schema.ts'

export type QueueState = InboxTables['review_queue']['state']

const EVERYONE = '*'

/** Moves an action to `state`, or with null takes it off the queue. */
export async function placeInQueue(
  db: Db,
  actionId: string,
  state: QueueState | null,
  labels: Iterable<string>,
): Promise<void> {
  await inboxDb(db).deleteFrom('review_queue').where('action_id', '=', actionId).execute()
  if (!state) return
  const rows = [EVERYONE, ...labels].map((label) => ({ state, label, action_id: actionId }))
  await inboxDb(db).insertInto('review_queue').values(rows).execute()
}

/** Open ones oldest first; flagged ones newest first. */
export async function queuedIds(
  db: Db,
  state: QueueState,
  labels: readonly string[] | undefined,
  limit: number,
  after?: string,
): Promise<string[]> {
  const isOpen = state === 'open'
  const pages = await Promise.all(
    (labels ?? [EVERYONE]).map((label) =>
      inboxDb(db)
        .selectFrom('review_queue')
        .select('action_id')
        .where('state', '=', state)
        .where('label', '=', label)
        .$if(after !== undefined, (query) => query.where('action_id', isOpen ? '>' : '<', after as string))
        .orderBy('action_id', isOpen ? 'asc' : 'desc')
        .limit(limit)
        .execute(),
    ),
  )
  const ids = [...new Set(pages.flat().map((row) => row.action_id))].sort()
  return (isOpen ? ids : ids.reverse()).slice(0, limit)
}

/** Oldest first. */
export async function unknownOutcomeIds(
  db: Db,
  labels: readonly string[] | undefined,
  limit: number,
  after = '',
): Promise<string[]> {
  let query = db
    .selectFrom('actions')
    .select('id')
    .where(hasStatus('outcome_unknown'))
    .where('id', '>', after)
  if (labels) {
    query = query.where(
      sql<SqlBool>`exists (select 1 from audience where action_id = actions.id and label in (${sql.join(labels)}))`,
    )
  }
  return (await query.orderBy('id').limit(limit).execute()).map(({ id }) => id)
}
