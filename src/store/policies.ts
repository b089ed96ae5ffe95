import type { Db } from './tables.ts'

export async function savePolicy(db: Db, version: string, document: string, now: number): Promise<void> {
  await db
    .insertInto('policies')
    .values({ version, document, loaded_at: now })
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}
