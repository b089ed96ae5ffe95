import { type SqlBool, sql } from 'kysely'
import type { Db } from '../tables.ts'
import { type Notice, notifyDb } from './tables.ts'

const ROWS_PER_INSERT = 500

/** A notice whose id is already owed is left out. */
export async function insertNotices(db: Db, notices: readonly Notice[]): Promise<void> {
  for (let start = 0; start < notices.length; start += ROWS_PER_INSERT) {
    await notifyDb(db)
      .insertInto('outbox')
      .values(notices.slice(start, start + ROWS_PER_INSERT))
      .onConflict((conflict) => conflict.doNothing())
      .execute()
  }
}

export function dueNotices(db: Db, channel: string, now: number, limit: number): Promise<Notice[]> {
  const due = notifyDb(db).selectFrom('outbox').where('channel', '=', channel).where('due_at', '<=', now)
  return due.selectAll().orderBy('due_at').orderBy('id').limit(limit).execute()
}

/** All that waits for one recipient's digest and is not being sent, whether or not its time has come. */
export function foldedNotices(
  db: Db,
  channel: string,
  recipient: string,
  now: number,
  limit: number,
): Promise<Notice[]> {
  return notifyDb(db)
    .selectFrom('outbox')
    .selectAll()
    .where('channel', '=', channel)
    .where('recipient', '=', recipient)
    .where(sql<SqlBool>`folded = 1 and due_at is not null and (lease is null or due_at <= ${now})`)
    .orderBy('id')
    .limit(limit)
    .execute()
}

export async function leaseNotices(db: Db, ids: string[], lease: string, until: number): Promise<void> {
  await notifyDb(db).updateTable('outbox').set({ lease, due_at: until }).where('id', 'in', ids).execute()
}

export async function renewLease(db: Db, lease: string, until: number): Promise<void> {
  await notifyDb(db).updateTable('outbox').set({ due_at: until }).where('lease', '=', lease).execute()
}

/** Makes what is still held under `lease`, or under any, due at `at`. */
export async function releaseLease(db: Db, lease: string | undefined, at: number): Promise<void> {
  const update = notifyDb(db).updateTable('outbox').set({ lease: null, due_at: at })
  await (lease ? update.where('lease', '=', lease) : update.where('lease', 'is not', null)).execute()
}

export async function deleteNotices(db: Db, ids: string[]): Promise<void> {
  await notifyDb(db).deleteFrom('outbox').where('id', 'in', ids).execute()
}

/** Changes nothing if another node has taken the notices over. */
export async function recordFailure(
  db: Db,
  ids: string[],
  lease: string,
  { error, due_at }: Pick<Notice, 'error' | 'due_at'>,
): Promise<void> {
  await notifyDb(db)
    .updateTable('outbox')
    .set((eb) => ({ error, due_at, lease: null, attempts: eb('attempts', '+', 1) }))
    .where('id', 'in', ids)
    .where('lease', '=', lease)
    .execute()
}

export async function retryFailures(db: Db, channel: string, now: number): Promise<void> {
  await notifyDb(db)
    .updateTable('outbox')
    .set({ due_at: now })
    .where('channel', '=', channel)
    .where('error', 'is not', null)
    .where('lease', 'is', null)
    .execute()
}

/** What nobody will send: notices given up on, and those of channels other than `channels`. */
export async function abandonedNoticeIds(
  db: Db,
  channels: string[],
  before: number,
  limit: number,
): Promise<string[]> {
  const rows = await notifyDb(db)
    .selectFrom('outbox')
    .select('id')
    .where('created_at', '<', before)
    .where((eb) => eb.or([eb('due_at', 'is', null), eb('channel', 'not in', ['', ...channels])]))
    .limit(limit)
    .execute()
  return rows.map(({ id }) => id)
}

export interface OutboxCounts {
  channel: string
  total: number
  owed: number
  retrying: number
  oldest: number | null
}

export function outboxCounts(db: Db): Promise<OutboxCounts[]> {
  return notifyDb(db)
    .selectFrom('outbox')
    .select([
      'channel',
      sql<number>`count(*)`.as('total'),
      sql<number>`count(due_at)`.as('owed'),
      sql<number>`count(case when attempts > 0 then due_at end)`.as('retrying'),
      sql<number | null>`min(case when due_at is not null then created_at end)`.as('oldest'),
    ])
    .groupBy('channel')
    .execute()
}

/** Newest first, of one recipient or of all. */
export function failingNotices(
  db: Db,
  channels: string[],
  recipient: string | undefined,
  limit: number,
): Promise<Omit<Notice, 'doc' | 'id' | 'kind' | 'seq' | 'folded' | 'lease'>[]> {
  const failing = notifyDb(db)
    .selectFrom('outbox')
    .select(['channel', 'recipient', 'action_id', 'created_at', 'due_at', 'attempts', 'error'])
    .where('error', 'is not', null)
    .where('channel', 'in', ['', ...channels])
  return (recipient === undefined ? failing : failing.where('recipient', '=', recipient))
    .orderBy('created_at', 'desc')
    .limit(limit)
    .execute()
}
