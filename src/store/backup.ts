import { sql } from 'kysely'
import type { Database } from './database.ts'
import { isPostgres } from './store.ts'
import type { Db } from './tables.ts'

export async function restoreDatabase(location: string, backup: string): Promise<void> {
  if (isPostgres(location)) await (await import('./postgres.ts')).restorePostgres(location, backup)
  else (await import('./sqlite.ts')).restoreSqlite(location, backup)
}

/** False for a database that was restored, or has never been served. */
export async function isAtHome(db: Db, { home }: Database): Promise<boolean> {
  const row = await db
    .selectFrom('lineage')
    .select('home')
    .where('home', '=', sql.raw<string>(home))
    .executeTakeFirst()
  return row !== undefined
}

export async function leaveHome(db: Db): Promise<void> {
  await db.deleteFrom('lineage').execute()
}

export async function makeHome(db: Db, { home }: Database): Promise<void> {
  await leaveHome(db)
  await db
    .insertInto('lineage')
    .values({ home: sql.raw<string>(home) })
    .execute()
}
