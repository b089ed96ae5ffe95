import type { Db } from './tables.ts'

/** Outside a write. Inside one, use `tx.getMark`. */
export async function readMark<Value>(db: Db, key: string): Promise<Value | undefined> {
  const row = await db.selectFrom('marks').select('value').where('key', '=', key).executeTakeFirst()
  return row && JSON.parse(row.value)
}
