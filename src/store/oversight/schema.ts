import type { Kysely } from 'kysely'
import type { DialectName } from '../database.ts'
import { createCompact, keyType } from '../schema.ts'
import type { Db, Tables } from '../tables.ts'

/** Ids and names alone: nothing here needs erasing. */
export type OversightTables = {
  /** The real request that a drill was copied from. */
  drill_sources: { source_id: string; drill_id: string }
  /** Those still owed. An answer is an entry of the log. */
  second_reviews: { id: string; action_id: string; reviewer: string; due_at: number }
  /** Calls that ran with no review at all, and were flagged afterwards. */
  incidents: { action_id: string }
}

export function oversightDb(db: Db): Kysely<Tables & OversightTables> {
  return db.withTables<OversightTables>() as unknown as Kysely<Tables & OversightTables>
}

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  const key = keyType(dialect)
  const tables = [
    db.schema
      .createTable('drill_sources')
      .addColumn('source_id', key)
      .addColumn('drill_id', key)
      .addPrimaryKeyConstraint('drill_sources_key', ['source_id', 'drill_id']),
    db.schema
      .createTable('second_reviews')
      .addColumn('id', key, (column) => column.primaryKey())
      .addColumn('action_id', key, (column) => column.notNull())
      .addColumn('reviewer', key, (column) => column.notNull())
      .addColumn('due_at', 'bigint', (column) => column.notNull()),
    db.schema.createTable('incidents').addColumn('action_id', key, (column) => column.primaryKey()),
  ]
  for (const table of tables) await createCompact(table, dialect)
  const owed = (name: string, columns: string[]): Promise<void> =>
    db.schema.createIndex(name).on('second_reviews').columns(columns).execute()
  await owed('second_reviews_by_reviewer', ['reviewer', 'due_at'])
  await owed('second_reviews_due', ['due_at'])
}
