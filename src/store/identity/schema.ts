import type { DialectName } from '../database.ts'
import { keyType } from '../schema.ts'
import type { Db } from '../tables.ts'

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  await db.schema
    .createTable('credentials')
    .addColumn('hash', keyType(dialect), (column) => column.primaryKey())
    .addColumn('id', 'text', (column) => column.notNull().unique())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('agent', 'text')
    .addColumn('person', 'text')
    .addColumn('email', 'text')
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('expires_at', 'bigint')
    .execute()
  await db.schema
    .createTable('passkeys')
    .addColumn('id', keyType(dialect), (column) => column.primaryKey())
    .addColumn('credential_id', keyType(dialect), (column) => column.notNull().unique())
    .addColumn('person', 'text', (column) => column.notNull())
    .addColumn('email', 'text')
    .addColumn('label', 'text', (column) => column.notNull())
    .addColumn('public_key', 'text', (column) => column.notNull())
    .addColumn('transports', 'text', (column) => column.notNull())
    .addColumn('counter', 'bigint', (column) => column.notNull())
    .addColumn('may_approve', 'integer', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('used_at', 'bigint')
    .execute()
  await db.schema.createIndex('passkeys_by_person').on('passkeys').column('person').execute()
  await db.schema
    .createTable('spent_challenges')
    .addColumn('hash', keyType(dialect), (column) => column.primaryKey())
    .addColumn('expires_at', 'bigint', (column) => column.notNull())
    .execute()
}
