import * as audit from './audit/schema.ts'
import type { Database, DialectName } from './database.ts'
import * as identity from './identity/schema.ts'
import * as inbox from './inbox/schema.ts'
import * as notify from './notify/schema.ts'
import * as oversight from './oversight/schema.ts'
import * as gate from './schema.ts'
import { builderOn, type Db } from './tables.ts'

/** A database's format version is the number of these that it has run. A released one never changes. */
const MIGRATIONS: ((db: Db, dialect: DialectName) => Promise<void>)[] = [
  async (db, dialect) => {
    for (const part of [gate, audit, identity, inbox, notify, oversight]) await part.createTables(db, dialect)
  },
]

/** All or nothing, and safe when several nodes start together. */
export async function migrate(database: Database): Promise<void> {
  const session = await database.begin()
  try {
    await database.lockSchema(session)
    await session.query('create table if not exists format (version integer primary key)')
    const { rows } = await session.query<{ version: number | null }>(
      'select max(version) as version from format',
    )
    const version = rows[0]?.version ?? 0
    if (version > MIGRATIONS.length) {
      throw new Error(
        `The database has format ${version}, and this yesonce knows formats up to ${MIGRATIONS.length}. Upgrade yesonce.`,
      )
    }
    const db = builderOn(database, () => session)
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue
      await migration(db, database.name)
      await session.query(`insert into format values (${index + 1})`)
    }
    await session.commit([])
  } catch (error) {
    await session.rollback()
    throw error
  }
}
