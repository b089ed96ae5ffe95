import type { Dialect } from 'kysely'

export type DialectName = 'sqlite' | 'postgres'

export interface Result<Row> {
  rows: Row[]
  changes: number
}

export interface Connection {
  query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Result<Row>>
}

/** The one row that every batch of writes locks, and the database's clock. */
export interface Head {
  /** Of the last audit entry. */
  seq: number
  /** Rises with every commit. */
  version: number
  settings_version: number
  now: number
}

/** A statement and its parameters. */
export type Write = [sql: string, parameters: unknown[]]

/** A transaction. */
export interface Session extends Connection {
  /** Waits until no other node is writing. */
  lockHead(): Promise<Head>
  write(writes: Write[]): Promise<unknown>
  /** Makes the last writes and flushes to disk. */
  commit(writes: Write[]): Promise<void>
  /** Never throws. */
  rollback(): Promise<void>
}

/** All that differs between SQLite and PostgreSQL. */
export interface Database {
  name: DialectName
  grammar: Omit<Dialect, 'createDriver'>
  /** How many rows or keys one statement should carry. */
  rowsPerStatement: number
  /** Sees only what is committed. */
  reader: Connection
  readHead(): Promise<Head>
  /** One at a time. */
  begin(): Promise<Session>
  /** Keeps other processes from migrating until the session ends. */
  lockSchema(session: Session): Promise<void>
  /** Called once by a process that serves. `onChange` hears of other nodes' commits. */
  serve(onChange: () => void): Promise<void>
  /** An SQL expression for the row of `lineage`, which a dump and restore should change. */
  home: string
  /** Writes a consistent copy, without the row of `lineage`, to the empty `file`. */
  backup(file: string): Promise<void>
  /** Drops what remains on disk of overwritten rows, as far as the database allows. False if a reader kept it. */
  purge(): Promise<boolean>
  close(): Promise<void>
}
