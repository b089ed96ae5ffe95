import type { Db } from '../tables.ts'
import { type InboxTables, inboxDb } from './schema.ts'

export type HistoryRow = InboxTables['history']
export type Sample = Omit<HistoryRow, 'key' | 'seq'>

/** Few statement shapes, each well within both databases' limit on parameters. */
const ROWS_PER_INSERT = 100

/** Newest first. */
export function latestSamples(db: Db, key: string, limit: number): Promise<Sample[]> {
  return inboxDb(db)
    .selectFrom('history')
    .select(['action_id', 'at', 'amount', 'currency', 'account', 'recipient'])
    .where('key', '=', key)
    .orderBy('seq', 'desc')
    .limit(limit)
    .execute()
}

export async function addHistory(db: Db, rows: readonly HistoryRow[]): Promise<void> {
  for (let from = 0; from < rows.length; from += ROWS_PER_INSERT) {
    await inboxDb(db)
      .insertInto('history')
      .values(rows.slice(from, from + ROWS_PER_INSERT))
      .onConflict((conflict) => conflict.doNothing())
      .execute()
  }
}
