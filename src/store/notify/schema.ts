import { type ColumnDefinitionBuilder, sql } from 'kysely'
import type { DialectName } from '../database.ts'
import { createCompact, keyType } from '../schema.ts'
import type { Db } from '../tables.ts'

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull()
const primary = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey()

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  const key = keyType(dialect)
  await db.schema
    .createTable('outbox')
    .addColumn('id', key, primary)
    .addColumn('channel', key, required)
    .addColumn('recipient', key, required)
    .addColumn('kind', 'text', required)
    .addColumn('action_id', key)
    .addColumn('seq', 'bigint')
    .addColumn('folded', 'integer', required)
    .addColumn('created_at', 'bigint', required)
    .addColumn('due_at', 'bigint')
    .addColumn('lease', key)
    .addColumn('attempts', 'integer', required)
    .addColumn('error', 'text')
    .addColumn('doc', 'text')
    .execute()
  await createCompact(
    db.schema
      .createTable('routes')
      .addColumn('action_id', key, primary)
      .addColumn('due_at', 'bigint', required)
      .addColumn('seq', 'bigint', required)
      .addColumn('assigned', 'text', required)
      .addColumn('doc', 'text', required),
    dialect,
  )
  await createCompact(
    db.schema
      .createTable('posted_cards')
      .addColumn('action_id', key)
      .addColumn('channel', key)
      .addColumn('ref', key)
      .addColumn('recipient', key, required)
      .addColumn('kind', 'text', required)
      .addColumn('seq', 'bigint')
      .addColumn('created_at', 'bigint', required)
      .addPrimaryKeyConstraint('posted_cards_key', ['action_id', 'channel', 'ref']),
    dialect,
  )
  await db.schema
    .createTable('push_subscriptions')
    .addColumn('endpoint', key, primary)
    .addColumn('person', key, required)
    .addColumn('p256dh', 'text', required)
    .addColumn('auth', 'text', required)
    .addColumn('created_at', 'bigint', required)
    .execute()
  for (const index of [
    'outbox_due on outbox (channel, due_at, id)',
    'outbox_folded on outbox (channel, recipient, id) where folded = 1',
    'outbox_leased on outbox (lease) where lease is not null',
    'outbox_failing on outbox (created_at) where error is not null',
    'routes_due on routes (due_at)',
    'posted_cards_by_time on posted_cards (created_at)',
    'push_subscriptions_by_person on push_subscriptions (person)',
  ]) {
    await sql.raw(`create index ${index}`).execute(db)
  }
}
