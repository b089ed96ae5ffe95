import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Action } from '../core/action.ts'
import { runKey } from '../core/run.ts'
import { actionFromRow } from './bulk.ts'
import { Cache } from './cache.ts'
import type { Database, Head, Session } from './database.ts'
import { Feed } from './feed.ts'
import { migrate } from './migrations.ts'
import { readSettings, type Settings } from './settings.ts'
import { actionShape } from './shapes.ts'
import { Statements } from './statements.ts'
import { builderOn, type Db } from './tables.ts'
import { Transaction, type Tx } from './transaction.ts'
import { unavailable } from './unavailable.ts'

const COMMANDS_PER_BATCH = 256
const GATHERING_TURNS = 8

/** Rows that a command will read, so that a batch can fetch them together. */
export interface Wants {
  action?: string | undefined
  run?: { agent: string; id: string } | undefined
  marks?: string[] | undefined
}

interface Queued {
  work: (tx: Tx) => unknown
  wants: Wants | undefined
  resolve: (value: never) => void
  reject: (reason: unknown) => void
}

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//.test(location)
}

/** `location` is a file or a `postgres://` URL. `clock` replaces the database's. */
export async function openStore(location: string, clock?: () => number): Promise<Store> {
  const database = isPostgres(location)
    ? (await import('./postgres.ts')).openPostgres(location)
    : (await import('./sqlite.ts')).openSqlite(location)
  try {
    await migrate(database)
    return new Store(database, await database.readHead(), await readSettings(database.reader), clock)
  } catch (error) {
    await database.close()
    const cause = (error as Error).cause
    throw cause instanceof Error ? new Error(`Cannot open the database: ${cause.message}`, { cause }) : error
  }
}

/** Group commit: writes that arrive together share one transaction and one flush. */
export class Store {
  readonly database: Database
  /** For reading what is committed. */
  readonly db: Db
  readonly feed: Feed
  /** As of the last `sync` or write. */
  settings: Settings
  /** Whether the last batch failed to commit. */
  failing = false
  /** What this process has written. */
  readonly counts = { commits: 0, failures: 0, commands: 0, entries: new Map<string, number>() }
  readonly #statements: Statements
  readonly #writer: Db
  readonly #cache = new Cache()
  readonly #clock: (() => number) | undefined
  readonly #queue: Queued[] = []
  #session: Session | undefined
  #writing: Promise<void> | undefined
  #syncing: Promise<Settings> | undefined
  #skew: number
  #closed = false

  constructor(database: Database, head: Head, settings: Settings, clock?: () => number) {
    this.database = database
    this.db = builderOn(database, () => database.reader)
    this.feed = new Feed(this.db, head.seq)
    this.settings = settings
    this.#statements = new Statements(this.db, database.rowsPerStatement)
    this.#writer = builderOn(database, () => this.#session as Session)
    this.#clock = clock
    this.#skew = head.now - Date.now()
  }

  /** The database's clock, as near as this node can tell without asking. */
  now(): number {
    return this.#clock ? this.#clock() : Date.now() + this.#skew
  }

  /**
   * Runs `work` in the next batch and resolves once that is on disk. Every node waits meanwhile, so `work`
   * awaits nothing but `tx`.
   */
  write<Value>(work: (tx: Tx) => Promise<Value> | Value, wants?: Wants): Promise<Value> {
    if (this.#closed) return Promise.reject(unavailable(new Error('The store is closed')))
    return new Promise((resolve, reject) => {
      this.#queue.push({ work, wants, resolve, reject })
      this.#writing ??= this.#writeQueued()
    })
  }

  /** Catches up with other processes' commits. The callers of one turn of the event loop share one query. */
  sync(): Promise<Settings> {
    this.#syncing ??= nextTurn().then(async () => {
      this.#syncing = undefined
      const head = await this.database.readHead()
      this.#skew = head.now - Date.now()
      if (head.settings_version > this.settings.version) this.#adopt(await readSettings(this.database.reader))
      this.feed.reached(head.seq)
      return this.settings
    })
    return this.#syncing
  }

  /** At least as new as the last `sync` or write. */
  async getAction(id: string): Promise<Action | undefined> {
    const cached = this.#cache.head?.seq === this.feed.seq ? this.#cache.actions.get(id) : undefined
    if (cached) return cached
    const { rows } = await this.database.reader.query<never>(this.#statements.select(actionShape, 1), [id])
    return rows[0] && actionFromRow(rows[0])
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#writing
    await this.database.close()
  }

  #adopt(settings: Settings): void {
    if (settings.version > this.settings.version) this.settings = settings
  }

  /** Lets the event loop turn for as long as each turn brings more commands. A lone command waits one turn. */
  async #gather(): Promise<void> {
    for (
      let turn = 0, queued = 0;
      turn < GATHERING_TURNS && (this.#queue.length > queued || this.#syncing);
      turn++
    ) {
      queued = this.#queue.length
      await nextTurn()
    }
  }

  async #writeQueued(): Promise<void> {
    while (this.#queue.length > 0) {
      await this.#gather()
      const batch = this.#queue.splice(0, COMMANDS_PER_BATCH)
      try {
        await this.#writeBatch(batch)
      } catch (error) {
        // The commit may have happened all the same, so nothing is taken for granted and nothing is sent.
        this.failing = true
        this.counts.failures++
        this.#cache.clear()
        await this.#session?.rollback()
        for (const { reject } of batch) reject(error)
      }
      this.#session = undefined
    }
    this.#writing = undefined
  }

  async #writeBatch(batch: Queued[]): Promise<void> {
    const session = await this.database.begin()
    this.#session = session
    const before = await session.lockHead()
    if (this.#clock) before.now = this.#clock()
    this.#cache.validate(before)
    if (before.settings_version !== this.settings.version) this.settings = await readSettings(session)
    const tx = new Transaction(session, before, this.settings, this.#statements, this.#writer, this.#cache)
    for (const { wants } of batch) {
      if (wants?.action) tx.actions.want(wants.action)
      if (wants?.run) tx.runs.want(runKey(wants.run.agent, wants.run.id))
      for (const key of wants?.marks ?? []) tx.marks.want(key)
    }
    const outcomes: PromiseSettledResult<unknown>[] = []
    for (const { work } of batch) outcomes.push(await tx.run(work))
    const after = await tx.commit()

    if (after !== before) {
      this.failing = false
      this.counts.commits++
      this.counts.commands += batch.length
      for (const type of tx.logged) this.counts.entries.set(type, (this.counts.entries.get(type) ?? 0) + 1)
    }
    this.#adopt(tx.settings)
    this.#cache.absorb(after, tx.actions.known, tx.marks.known, tx.characters)
    for (const effect of tx.committed) queueMicrotask(effect)
    this.feed.committed(before.seq, after.seq, tx.actions.known)
    outcomes.forEach((outcome, index) => {
      const { resolve, reject } = batch[index] as Queued
      if (outcome.status === 'fulfilled') resolve(outcome.value as never)
      else reject(outcome.reason)
    })
  }
}
