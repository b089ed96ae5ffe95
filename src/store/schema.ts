import { type CreateTableBuilder, type RawBuilder, sql } from 'kysely'
import type { DialectName } from './database.ts'
import type { Db } from './tables.ts'

/** Text that sorts byte by byte, as a key must. */
export function keyType(dialect: DialectName): RawBuilder<unknown> {
  return dialect === 'postgres' ? sql`text collate "C"` : sql`text`
}

/** Makes a table of small rows. On SQLite they live in the primary key's own tree. */
export async function createCompact(
  table: CreateTableBuilder<string, string>,
  dialect: DialectName,
): Promise<void> {
  await (dialect === 'sqlite' ? table.modifyEnd(sql`without rowid`) : table).execute()
}

export async function createTables(db: Db, dialect: DialectName): Promise<void> {
  await createLog(db, dialect)
  await createActions(db, dialect)
  await createRuns(db, dialect)
  const key = keyType(dialect)
  for (const name of ['marks', 'settings']) {
    const table = db.schema.createTable(name).addColumn('key', key, (column) => column.primaryKey())
    await createCompact(
      table.addColumn('value', 'text', (column) => column.notNull()),
      dialect,
    )
  }
  await createCompact(
    db.schema
      .createTable('shares')
      .addColumn('bucket', key)
      .addColumn('at', 'bigint')
      .addColumn('action_id', key)
      .addColumn('amount', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('shares_key', ['bucket', 'at', 'action_id']),
    dialect,
  )
  await db.schema.createTable('lineage').addColumn('home', 'text').execute()
  await db.schema
    .createTable('policies')
    .addColumn('version', key, (column) => column.primaryKey())
    .addColumn('document', 'text', (column) => column.notNull())
    .addColumn('loaded_at', 'bigint', (column) => column.notNull())
    .execute()
}

async function createLog(db: Db, dialect: DialectName): Promise<void> {
  await db.schema
    .createTable('head')
    .addColumn('seq', 'bigint')
    .addColumn('version', 'bigint')
    .addColumn('settings_version', 'bigint')
    .execute()
  await db.insertInto('head').values({ seq: 0, version: 0, settings_version: 0 }).execute()
  await db.schema
    .createTable('entries')
    .addColumn('seq', dialect === 'sqlite' ? 'integer' : 'bigint', (column) => column.primaryKey())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('type', 'text', (column) => column.notNull())
    .addColumn('actor', 'text', (column) => column.notNull())
    .addColumn('action_id', keyType(dialect))
    .addColumn('facts', 'text', (column) => column.notNull())
    .addColumn('content_hash', 'text')
    .addColumn('salt', 'text')
    .addColumn('content', 'text')
    .execute()
  await db.schema.createIndex('entries_by_action').on('entries').column('action_id').execute()

  const refusal = "'The audit log only grows; content can be erased and nothing else changed'"
  const guarded = {
    entries_no_delete: 'before delete on entries for each row',
    entries_no_update:
      'before update of seq, at, type, actor, action_id, facts, content_hash on entries for each row',
    entries_only_erase:
      'before update on entries for each row when (new.salt is not null or new.content is not null)',
    ...(dialect === 'postgres' && { entries_no_truncate: 'before truncate on entries' }),
  }
  if (dialect === 'postgres') {
    const body = `$$ begin raise exception ${refusal}; end $$`
    await sql.raw(`create function refuse_change() returns trigger language plpgsql as ${body}`).execute(db)
  }
  const refuse =
    dialect === 'postgres' ? 'execute function refuse_change()' : `begin select raise(abort, ${refusal}); end`
  for (const [name, when] of Object.entries(guarded))
    await sql.raw(`create trigger ${name} ${when} ${refuse}`).execute(db)
}

async function createActions(db: Db, dialect: DialectName): Promise<void> {
  const key = keyType(dialect)
  await db.schema
    .createTable('actions')
    .addColumn('id', key, (column) => column.primaryKey())
    .addColumn('status', key, (column) => column.notNull())
    .addColumn('agent', key, (column) => column.notNull())
    .addColumn('tool', key, (column) => column.notNull())
    .addColumn('run_id', key)
    .addColumn('requester', 'text')
    .addColumn('approval', 'text', (column) => column.notNull())
    .addColumn('drill', 'integer', (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('due_at', 'bigint')
    .addColumn('settled_at', 'bigint')
    .addColumn('approved_by', 'text')
    .addColumn('doc', 'text', (column) => column.notNull())
    .addColumn('result', 'text')
    .addCheckConstraint('drills_never_run', sql`drill = 0 or (status <> 'approved' and approved_by is null)`)
    .execute()
  await db.schema
    .createTable('bulks')
    .addColumn('action_id', key, (column) => column.primaryKey())
    .addColumn('doc', 'text', (column) => column.notNull())
    .execute()
  await createCompact(
    db.schema
      .createTable('audience')
      .addColumn('label', key)
      .addColumn('action_id', key)
      .addColumn('pending_until', 'bigint')
      .addPrimaryKeyConstraint('audience_key', ['label', 'action_id']),
    dialect,
  )
  for (const index of [
    'actions_by_agent on actions (agent, id)',
    'actions_by_tool on actions (tool, id)',
    'actions_by_run on actions (run_id, id) where run_id is not null',
    "actions_by_status on actions (status, id) where status <> 'executed'",
    'actions_due on actions (due_at, id, tool, agent) where due_at is not null',
    'audience_pending on audience (label, pending_until, action_id) where pending_until is not null',
  ]) {
    await sql.raw(`create index ${index}`).execute(db)
  }

  const time = (column: string): string =>
    dialect === 'postgres'
      ? `to_timestamp(${column} / 1000.0)`
      : `strftime('%Y-%m-%dT%H:%M:%fZ', ${column} / 1000.0, 'unixepoch')`
  // PostgreSQL would let writes through a view of one plain table; a WITH makes it read-only.
  await sql
    .raw(`create view external_action as with real_action as (select * from actions where drill = 0)
      select id as action_id, tool, status, approved_by,
        case when status = 'executed' then ${time('settled_at')} end as executed_at,
        agent, run_id, requester, approval, ${time('created_at')} as created_at
      from real_action`)
    .execute(db)
}

async function createRuns(db: Db, dialect: DialectName): Promise<void> {
  const key = keyType(dialect)
  await db.schema
    .createTable('runs')
    .addColumn('key', key, (column) => column.primaryKey())
    .addColumn('agent', key, (column) => column.notNull())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('doc', 'text', (column) => column.notNull())
    .execute()
  await db.schema.createIndex('runs_by_time').on('runs').columns(['created_at', 'key']).execute()
  await db.schema
    .createTable('run_states')
    .addColumn('key', key, (column) => column.primaryKey())
    .addColumn('state', 'text', (column) => column.notNull())
    .execute()
  await db.schema
    .createTable('run_steps')
    .addColumn('run_key', key)
    .addColumn('step_id', key)
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('position', 'bigint', (column) => column.notNull())
    .addColumn('doc', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('run_steps_key', ['run_key', 'step_id'])
    .execute()
}
