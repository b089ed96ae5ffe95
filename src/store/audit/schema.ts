import { type Kysely, sql } from 'kysely'
import type { Tile } from '../../audit/tiles.ts'
import type { DialectName } from '../database.ts'
import { randomText } from '../random.ts'
import type { Db } from '../tables.ts'

/** The one row that says how far the work that trails the log has come. */
export interface Seal {
  /** The log's name in its checkpoints. */
  origin: string
  /** How many entries are in the tree. */
  hashed: number
  /** The latest checkpoint. */
  note: string | null
  signed_at: number | null
  /** The archive that `archived` counts for. */
  archive: string | null
  archived: number
  /** Retention has dealt with the entries up to here. */
  expired: number
}

type AuditTables = { audit_seal: Seal; audit_tiles: Tile }

export function auditDb(db: Db): Kysely<AuditTables> {
  return db as unknown as Kysely<AuditTables>
}

/** A name that no other log has had, so that one key can sign for many without contradicting itself. */
export function unusedSeal(): Seal {
  const origin = `yesonce/${randomText(8, 'hex')}`
  return { origin, hashed: 0, note: null, signed_at: null, archive: null, archived: 0, expired: 0 }
}

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  await db.schema
    .createTable('audit_seal')
    .addColumn('origin', 'text', (column) => column.notNull())
    .addColumn('hashed', 'bigint', (column) => column.notNull())
    .addColumn('note', 'text')
    .addColumn('signed_at', 'bigint')
    .addColumn('archive', 'text')
    .addColumn('archived', 'bigint', (column) => column.notNull())
    .addColumn('expired', 'bigint', (column) => column.notNull())
    .execute()
  await auditDb(db).insertInto('audit_seal').values(unusedSeal()).execute()
  await db.schema
    .createTable('audit_tiles')
    .addColumn('level', 'integer')
    .addColumn('position', 'bigint')
    .addColumn('hashes', dialect === 'postgres' ? sql`bytea` : 'blob', (column) => column.notNull())
    .addPrimaryKeyConstraint('audit_tiles_key', ['level', 'position'])
    .execute()
}
