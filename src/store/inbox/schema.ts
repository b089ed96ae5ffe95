import type { Kysely } from 'kysely'
import type { DialectName } from '../database.ts'
import { createCompact, keyType } from '../schema.ts'
import type { Db, Tables } from '../tables.ts'

/** Both follow the log in the background, and can be rebuilt from it. */
export type InboxTables = {
  /** Past calls under hashed keys, so that each question a card asks is one short range. */
  history: {
    key: string
    seq: number
    action_id: string
    at: number
    amount: number | null
    currency: string
    /** Hashes. */
    account: string | null
    recipient: string | null
  }
  /** `after_call` actions by who may see them. The label `*` has them all. */
  review_queue: { state: 'open' | 'flagged'; label: string; action_id: string }
}

export function inboxDb(db: Db): Kysely<Tables & InboxTables> {
  return db.withTables<InboxTables>() as unknown as Kysely<Tables & InboxTables>
}

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  const key = keyType(dialect)
  await createCompact(
    db.schema
      .createTable('history')
      .addColumn('key', key)
      .addColumn('seq', 'bigint')
      .addColumn('action_id', key, (column) => column.notNull())
      .addColumn('at', 'bigint', (column) => column.notNull())
      .addColumn('amount', 'double precision')
      .addColumn('currency', 'text', (column) => column.notNull())
      .addColumn('account', 'text')
      .addColumn('recipient', 'text')
      .addPrimaryKeyConstraint('history_key', ['key', 'seq']),
    dialect,
  )
  await db.schema.createIndex('history_by_action').on('history').column('action_id').execute()
  await createCompact(
    db.schema
      .createTable('review_queue')
      .addColumn('state', key)
      .addColumn('label', key)
      .addColumn('action_id', key)
      .addPrimaryKeyConstraint('review_queue_key', ['action_id', 'state', 'label']),
    dialect,
  )
  await db.schema
    .createIndex('review_queue_by_label')
    .on('review_queue')
    .columns(['state', 'label', 'action_id'])
    .execute()
}
