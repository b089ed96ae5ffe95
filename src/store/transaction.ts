import { type Entry, toEntry } from '../audit/entry.ts'
import type { Action, Bulk } from '../core/action.ts'
import { amend } from '../core/amend.ts'
import { audienceOf } from '../core/audience.ts'
import type { AuditEvent } from '../core/event.ts'
import { type Run, runKey } from '../core/run.ts'
import { type Batch, RowBuffer, WriteBuffer } from './buffers.ts'
import { bulkOf, hasSameBulk, isBulky } from './bulk.ts'
import type { Cache } from './cache.ts'
import type { Head, Session, Write } from './database.ts'
import { randomText } from './random.ts'
import type { Settings } from './settings.ts'
import {
  actionShape,
  audienceShape,
  bulkShape,
  entryShape,
  markShape,
  runShape,
  settingShape,
  shareShape,
} from './shapes.ts'
import type { Statements } from './statements.ts'
import type { Db, Tables } from './tables.ts'

/** What a command may do. Commands run one after another, on every node together, and each sees the last. */
export type Tx = Omit<
  Transaction,
  'run' | 'commit' | 'committed' | 'logged' | 'characters' | 'actions' | 'marks' | 'runs'
>

/** One batch of commands. Their rows are kept in memory and written together before the commit. */
export class Transaction {
  /** The database's clock. */
  readonly now: number
  /** Of the last entry so far. */
  seq: number
  settings: Settings
  /** How much content the batch has logged. */
  characters = 0
  readonly actions: RowBuffer<Action>
  readonly marks: RowBuffer<unknown>
  readonly runs: RowBuffer<Run>
  readonly shares: WriteBuffer<Tables['shares']>
  /** The types of the batch's entries. */
  readonly logged: string[] = []
  readonly committed: (() => void)[] = []
  readonly #audience: WriteBuffer<Tables['audience']>
  readonly #bulks: WriteBuffer<Bulk>
  readonly #entries: WriteBuffer<Entry>
  readonly #settings: WriteBuffer<unknown>
  readonly #batch: Batch
  readonly #session: Session
  readonly #head: Head
  readonly #db: Db
  #hasSavepoint = false
  #usedSql = false

  constructor(
    session: Session,
    head: Head,
    settings: Settings,
    statements: Statements,
    db: Db,
    cache: Cache,
  ) {
    const batch: Batch = { connection: session, statements, undo: [] }
    this.now = head.now
    this.seq = head.seq
    this.settings = settings
    this.actions = new RowBuffer(batch, actionShape, cache.actions)
    this.marks = new RowBuffer(batch, markShape, cache.marks)
    this.runs = new RowBuffer(batch, runShape)
    this.shares = new WriteBuffer(batch, shareShape)
    this.#audience = new WriteBuffer(batch, audienceShape)
    this.#bulks = new WriteBuffer(batch, bulkShape)
    this.#entries = new WriteBuffer(batch, entryShape)
    this.#settings = new WriteBuffer(batch, settingShape)
    this.#batch = batch
    this.#session = session
    this.#head = head
    this.#db = db
  }

  getAction(id: string): Promise<Action | undefined> {
    return this.actions.get(id)
  }

  /** The only way to change an action, and never without an entry: nodes cache actions by the log's length. */
  putAction(action: Action, before: Action | undefined): void {
    const stored = this.actions.known.get(action.id) ?? before
    const isKept = stored !== undefined && hasSameBulk(action, stored)
    const apart = isKept ? stored.apart : isBulky(action) || undefined
    if (!isKept && (apart || stored?.apart)) this.#bulks.put(action.id, apart && bulkOf(action))
    this.actions.put(action.id, apart === action.apart ? action : amend(action, { apart }))
    this.#putAudience(action, before)
  }

  #putAudience(action: Action, before: Action | undefined): void {
    const pendingUntil = (of?: Action): number | null =>
      of?.status === 'pending_approval' ? of.expires_at : null
    const put = (label: string, pending_until: number | null): void =>
      this.#audience.put(`${label} ${action.id}`, { label, action_id: action.id, pending_until })
    if (before?.dispatched_at !== undefined && action.stewards === before.stewards) return
    const earlier = before ? audienceOf(before) : new Set<string>()
    const hasMoved = pendingUntil(action) !== pendingUntil(before)
    for (const label of audienceOf(action))
      if (!earlier.delete(label) || hasMoved) put(label, pendingUntil(action))
    for (const label of earlier) put(label, null)
  }

  getRun(agent: string, id: string): Promise<Run | undefined> {
    return this.runs.get(runKey(agent, id))
  }

  putRun(run: Run): void {
    this.runs.put(runKey(run.agent, run.id), run)
  }

  getMark<Value>(key: string): Promise<Value | undefined> {
    return this.marks.get(key) as Promise<Value | undefined>
  }

  /** `undefined` deletes it. Values are shared, so put a new one rather than changing the old. */
  putMark(key: string, value: unknown): void {
    this.marks.put(key, value)
  }

  /** `undefined` deletes it. Every node sees the change before it answers another request. */
  putSetting(key: string, value: unknown): void {
    const values = new Map(this.settings.values)
    if (value === undefined) values.delete(key)
    else values.set(key, value)
    this.settings = { version: this.#head.settings_version + 1, values }
    this.#settings.put(key, value)
  }

  /** Appends an audit entry. */
  log(event: AuditEvent): void {
    this.seq++
    this.logged.push(event.type)
    const entry = toEntry(event, this.seq, this.now, event.content ? randomText(16) : '')
    this.characters += entry.content?.length ?? 0
    this.#entries.put(String(this.seq), entry)
  }

  /** Runs once the batch is on disk, and only then. */
  afterCommit(effect: () => void): void {
    this.committed.push(effect)
  }

  /** For any other query. It sees everything put before this call; actions, runs and marks are not written by it. */
  async sql(): Promise<Db> {
    if (!this.#hasSavepoint) {
      await this.#session.query('savepoint command')
      this.#hasSavepoint = true
      this.#usedSql = true
    }
    await this.#session.write(this.#drain())
    return this.#db
  }

  /** Runs one command. If it throws, none of it remains and the batch goes on; a failed database throws. */
  async run<Value>(work: (tx: Tx) => Promise<Value> | Value): Promise<PromiseSettledResult<Value>> {
    const { seq, settings } = this
    const effects = this.committed.length
    let outcome: PromiseSettledResult<Value>
    try {
      outcome = { status: 'fulfilled', value: await work(this) }
    } catch (reason) {
      outcome = { status: 'rejected', reason }
      for (const undo of this.#batch.undo.toReversed()) undo()
      this.seq = seq
      this.logged.length = seq - this.#head.seq
      this.settings = settings
      this.committed.length = effects
      if (this.#hasSavepoint) await this.#session.query('rollback to savepoint command')
    }
    if (this.#hasSavepoint) await this.#session.query('release savepoint command')
    this.#hasSavepoint = false
    this.#batch.undo = []
    return outcome
  }

  /** Returns the head as the batch leaves it. */
  async commit(): Promise<Head> {
    const writes = this.#drain()
    if (writes.length === 0 && !this.#usedSql) {
      await this.#session.rollback()
      return this.#head
    }
    const head = {
      seq: this.seq,
      version: this.#head.version + 1,
      settings_version: this.settings.version,
      now: this.now,
    }
    writes.push([this.#batch.statements.updateHead, [head.seq, head.version, head.settings_version]])
    await this.#session.commit(writes)
    return head
  }

  #drain(): Write[] {
    const writes: Write[] = []
    for (const buffer of [
      this.actions,
      this.#bulks,
      this.#audience,
      this.#entries,
      this.marks,
      this.runs,
      this.shares,
      this.#settings,
    ]) {
      buffer.drain(writes)
    }
    return writes
  }
}
