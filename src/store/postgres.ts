import { execFile } from 'node:child_process'
import { resolve } from 'node:path'
import { promisify } from 'node:util'
import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely'
import pg from 'pg'
import type { Connection, Database, Head, Result, Session, Write } from './database.ts'
import { unavailable } from './unavailable.ts'

const CLOCK = 'floor(extract(epoch from clock_timestamp()) * 1000)::bigint as now'
const HEAD = 'seq, version, settings_version'
const CHANNEL = 'yesonce'
const STATEMENTS_KEPT = 1000
/** Classes of SQLSTATE that blame the statement. All else is an outage. */
const STATEMENT_FAULT = /^(0A|2[0-3]|42|55000|P0)/

const WRITER_SETTINGS = [
  // A server set to answer before it has flushed would break the promise of a record for every action.
  "select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'",
  // A plan that was made while its table was small is kept as the table grows, so it must use the key.
  'set enable_seqscan = off',
  // The planner now counts the scan of `head` as vast, which would start the compiler.
  'set jit = off',
].join('; ')

export function openPostgres(url: string): Database {
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  types.setTypeParser(pg.types.builtins.NUMERIC, Number)
  const settings = {
    connectionString: url,
    application_name: 'yesonce',
    types,
    keepAlive: true,
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    // A node that freezes while it holds the head must not stop the others for long.
    idle_in_transaction_session_timeout: 10_000,
  }
  const readers = new pg.Pool({ ...settings, max: 6 })
  const writers = new pg.Pool({ ...settings, max: 1, idleTimeoutMillis: 0, pipeline: true } as pg.PoolConfig)
  // A lost connection fails its queries, and the pool makes another.
  for (const pool of [readers, writers])
    pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  writers.on('connect', (client) => void client.query(WRITER_SETTINGS).catch(() => {}))
  const reader = connectionTo(readers)
  const headReader = connectionTo(readers, true)
  const node = `${process.pid}.${Math.random()}`
  let stopListening = async (): Promise<void> => {}

  return {
    name: 'postgres',
    grammar: {
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    },
    rowsPerStatement: 32,
    home: "'lineage'::regclass::oid::text",
    reader,
    readHead: async () =>
      (await headReader.query<Head>(`select ${HEAD}, ${CLOCK} from head`)).rows[0] as Head,
    begin: async () => sessionOn(await writers.connect().catch(rethrow), node),
    async lockSchema(session) {
      await session.query("select pg_advisory_xact_lock(hashtext('yesonce schema'))")
    },
    async serve(onChange) {
      stopListening = listen(settings, (sender) => sender === node || onChange())
    },
    backup: (file) =>
      runTool('pg_dump', url, ['--format=custom', '--exclude-table-data=lineage', `--file=${file}`]),
    // Autovacuum reclaims old row versions.
    purge: async () => true,
    async close() {
      await Promise.all([stopListening(), readers.end(), writers.end()])
    },
  }
}

/** Into an empty database, all or nothing. */
export function restorePostgres(url: string, backup: string): Promise<void> {
  return runTool('pg_restore', url, ['--single-transaction', '--no-owner', resolve(backup)])
}

async function runTool(program: string, url: string, args: string[]): Promise<void> {
  // The password goes by the environment, where other users cannot read it.
  const address = new URL(url)
  const env = {
    ...process.env,
    ...(address.password && { PGPASSWORD: decodeURIComponent(address.password) }),
  }
  address.password = ''
  await promisify(execFile)(program, [`--dbname=${address.href}`, ...args], { env }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT'
        ? new Error(`${program} is not on PATH. Install PostgreSQL's client programs.`)
        : error
    },
  )
}

function sessionOn(client: pg.PoolClient, node: string): Session {
  const connection = connectionTo(client, true)
  const { stream } = client.connection
  const query: Connection['query'] = (text, values) => {
    // Statements that are sent together leave in one packet, and wake the server once.
    stream.cork()
    process.nextTick(() => stream.uncork())
    return connection.query(text, values)
  }
  const begun = query('begin isolation level read committed')
  begun.catch(() => {})
  let released = false
  const release = (destroy: boolean): void => {
    if (!released) client.release(destroy)
    released = true
  }
  const write = (writes: Write[]): Promise<unknown> =>
    Promise.all(writes.map(([sql, values]) => query(sql, values)))
  return {
    query,
    write,
    async lockHead() {
      // The outer query reads the clock once the inner one holds the lock.
      const locked = query<Head>(
        `select ${HEAD}, ${CLOCK} from (select ${HEAD} from head for update) as head`,
      )
      return (await Promise.all([begun, locked]))[1].rows[0] as Head
    },
    async commit(writes) {
      // Sent without waiting: after a failed write the server turns the commit into a rollback.
      await Promise.all([
        begun,
        write(writes),
        query('select pg_notify($1, $2)', [CHANNEL, node]),
        query('commit'),
      ])
      release(false)
    },
    async rollback() {
      if (released) return
      await query('rollback').then(
        () => release(false),
        () => release(true),
      )
    },
  }
}

const statementNames = new Map<string, string>()

/** Prepare only look-ups by key, such as the writer's. The best plans for a reader's queries depend on their values. */
function connectionTo(client: pg.Pool | pg.PoolClient, prepare = false): Connection {
  return {
    async query<Row>(text: string, values: readonly unknown[] = []): Promise<Result<Row>> {
      if (prepare && !statementNames.has(text) && statementNames.size < STATEMENTS_KEPT) {
        statementNames.set(text, `s${statementNames.size}`)
      }
      const name = prepare ? statementNames.get(text) : undefined
      const { rows, rowCount } = await client
        .query({ text, values: values as unknown[], name })
        .catch(rethrow)
      return { rows, changes: rowCount ?? 0 }
    },
  }
}

function rethrow(error: unknown): never {
  throw error instanceof pg.DatabaseError && STATEMENT_FAULT.test(error.code ?? '')
    ? error
    : unavailable(error)
}

/** Listens until stopped, reconnecting as needed. The sweep covers whatever is missed meanwhile. */
function listen(settings: pg.ClientConfig, onNotice: (sender?: string) => void): () => Promise<void> {
  let client: pg.Client
  let retry: NodeJS.Timeout | undefined
  let stopped = false
  const connect = (): void => {
    const attempt = new pg.Client(settings)
    client = attempt
    attempt.on('notification', ({ payload }) => onNotice(payload)).on('error', () => {})
    attempt.once('end', () => {
      if (!stopped) retry = setTimeout(connect, 500)
    })
    attempt
      .connect()
      .then(() => attempt.query(`listen ${CHANNEL}`))
      .catch(() => attempt.end())
  }
  connect()
  return async () => {
    stopped = true
    clearTimeout(retry)
    await client.end()
  }
}
