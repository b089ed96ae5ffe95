import type { DialectName } from '../database.ts'
import { keyType } from '../schema.ts'
import type { Db } from '../tables.ts'

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  await db.schema
    .createTable('tokens')
    .addColumn('hash', keyType(dialect), (column) => column.primaryKey())
    .addColumn('id', 'text', (column) => column.notNull().unique())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('pinned_to', 'text')
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .execute()
}
