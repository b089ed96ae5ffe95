import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  realpathSync,
} from 'node:fs'
import { dirname } from 'node:path'
import Sqlite from 'better-sqlite3'
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely'
import type { Database, Head, Result, Session } from './database.ts'
import { unavailable } from './unavailable.ts'

const HEAD = 'select seq, version, settings_version from head'
const STATEMENTS_KEPT = 500
/** Errors of the disk or the lock, as opposed to those of a statement. */
const OUTAGE = /^SQLITE_(FULL|IOERR|BUSY|LOCKED|READONLY|CANTOPEN|NOMEM|PROTOCOL)/

export function openSqlite(file: string): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  createPrivately(file)
  const writer = new Sqlite(file, { timeout: 10_000 })
  writer.pragma('journal_mode = WAL')
  writer.pragma('synchronous = FULL')
  writer.pragma('fullfsync = ON')
  writer.pragma('secure_delete = ON')
  writer.pragma('temp_store = MEMORY')
  writer.pragma('cache_size = -8000')
  writer.pragma('wal_autocheckpoint = 8000')
  writer.pragma('journal_size_limit = 67108864')
  const readOnly = new Sqlite(file, { readonly: true, timeout: 10_000 })
  const read = executorOn(readOnly)
  const execute = executorOn(writer)
  let servingLock: Sqlite.Database | undefined

  const headBy = async (executor: Executor): Promise<Head> => {
    const head = executor<Head>(HEAD).rows[0] as Head
    head.now = Date.now()
    return head
  }
  // A full disk can roll a transaction back by itself; what was to follow must not commit alone.
  const inTransaction: Executor = (sql, parameters) => {
    if (!writer.inTransaction) throw unavailable(new Error('The transaction was rolled back'))
    return execute(sql, parameters)
  }
  const session: Session = {
    query: async (sql, parameters) => inTransaction(sql, parameters),
    lockHead: () => headBy(inTransaction),
    async write(writes) {
      for (const [sql, parameters] of writes) inTransaction(sql, parameters)
    },
    async commit(writes) {
      await session.write(writes)
      inTransaction('commit')
    },
    async rollback() {
      await session.query('rollback').catch(() => {})
    },
  }

  return {
    name: 'sqlite',
    grammar: {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
    rowsPerStatement: 1,
    home: "'sqlite'",
    reader: { query: async (sql, parameters) => read(sql, parameters) },
    // Each commit empties the reader's page cache, while the writer's stays warm.
    readHead: () => headBy(writer.inTransaction ? read : execute),
    async begin() {
      execute('begin immediate')
      return session
    },
    // Beginning a transaction has locked the whole file.
    async lockSchema() {},
    async serve() {
      servingLock = lockForServing(file)
    },
    async backup(target) {
      // In one step, or a busy gateway's writes would keep restarting it.
      await readOnly.backup(target, { progress: () => 2 ** 30 })
      const copy = new Sqlite(target)
      copy.pragma('journal_mode = DELETE')
      copy.exec('delete from lineage').close()
    },
    async purge() {
      const cleaner = new Sqlite(file, { timeout: 2000 })
      try {
        return cleaner.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0
      } finally {
        cleaner.close()
      }
    },
    async close() {
      readOnly.close()
      writer.close()
      servingLock?.close()
    },
  }
}

export function restoreSqlite(file: string, backup: string): void {
  const left = [file, `${file}-wal`].find((path) => existsSync(path))
  if (left)
    throw new Error(`${left} exists. Stop the gateway and move it away; a restore overwrites nothing.`)
  const source = new Sqlite(backup, { readonly: true, fileMustExist: true })
  try {
    if (source.pragma('quick_check', { simple: true }) !== 'ok') throw new Error(`${backup} is damaged.`)
    source.prepare('select home from lineage')
  } finally {
    source.close()
  }
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  copyFileSync(backup, file, constants.COPYFILE_EXCL)
  chmodSync(file, 0o600)
}

/** Closing any descriptor of a file drops the process's locks on it, so one that exists is left alone. */
function createPrivately(file: string): void {
  try {
    closeSync(openSync(file, 'wx', 0o600))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
  }
}

type Executor = <Row>(sql: string, parameters?: readonly unknown[]) => Result<Row>

function executorOn(database: Sqlite.Database): Executor {
  const statements = new Map<string, { statement: Sqlite.Statement; returnsRows: boolean }>()
  return <Row>(sql: string, parameters: readonly unknown[] = []): Result<Row> => {
    try {
      let prepared = statements.get(sql)
      if (!prepared) {
        if (statements.size >= STATEMENTS_KEPT) statements.clear()
        const statement = database.prepare(sql)
        prepared = { statement, returnsRows: statement.reader }
        statements.set(sql, prepared)
      }
      // Parameters in an array are slower to bind, but only so many fit on the stack.
      const bound = parameters.length < 100 ? parameters : [parameters]
      if (prepared.returnsRows) return { rows: prepared.statement.all(...bound) as Row[], changes: 0 }
      return { rows: [], changes: prepared.statement.run(...bound).changes }
    } catch (error) {
      throw error instanceof Sqlite.SqliteError && OUTAGE.test(error.code) ? unavailable(error) : error
    }
  }
}

/** The operating system holds this lock, so a crash releases it. */
function lockForServing(file: string): Sqlite.Database {
  const lock = new Sqlite(`${realpathSync(file)}.lock`, { timeout: 0 })
  try {
    lock.pragma('journal_mode = MEMORY')
    lock.exec('begin exclusive')
    return lock
  } catch (cause) {
    lock.close()
    throw new Error(
      `Another gateway is serving ${file}. Stop it first, or use PostgreSQL for several nodes.`,
      { cause },
    )
  }
}
