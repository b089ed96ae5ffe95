import type { Connection, Result, Write } from './database.ts'
import type { ReadShape, Shape } from './shapes.ts'
import type { Statements } from './statements.ts'

/** What the buffers of one batch share. */
export interface Batch {
  connection: Connection
  statements: Statements
  /** Takes back the running command's changes, last first. */
  undo: (() => void)[]
}

/** Rows that a batch will write together. A row put twice is written once; `undefined` deletes it. */
export class WriteBuffer<Value> {
  protected readonly batch: Batch
  readonly #shape: Shape<Value>
  #unwritten = new Map<string, Value | undefined>()

  constructor(batch: Batch, shape: Shape<Value>) {
    this.batch = batch
    this.#shape = shape
  }

  put(key: string, value: Value | undefined): void {
    this.batch.undo.push(restorer(this.#unwritten, key))
    this.#unwritten.set(key, value)
  }

  /** Moves what is buffered to `writes`. */
  drain(writes: Write[]): void {
    if (this.#unwritten.size === 0) return
    const { statements } = this.batch
    const drained = this.#unwritten
    const rows: unknown[][] = []
    const deleted: string[] = []
    for (const [key, value] of drained) {
      if (value === undefined) deleted.push(key)
      else rows.push(this.#shape.toRow(value, key))
    }
    for (const chunk of statements.chunks(rows)) {
      writes.push([
        statements.upsert(this.#shape, chunk.length),
        chunk.length === 1 ? (chunk[0] as unknown[]) : chunk.flat(),
      ])
    }
    for (const chunk of statements.chunks(deleted))
      writes.push([statements.delete(this.#shape, chunk.length), chunk])
    this.#unwritten = new Map()
    this.batch.undo.push(() => {
      this.#unwritten = drained
    })
  }
}

/** A write buffer that also reads: from its own writes, then what earlier batches left, then the database. */
export class RowBuffer<Value> extends WriteBuffer<Value> {
  /** Every row that this batch read or wrote; `undefined` if there is none. */
  readonly known = new Map<string, Value | undefined>()
  readonly #shape: ReadShape<Value>
  readonly #cache: ReadonlyMap<string, Value> | undefined
  readonly #wanted = new Set<string>()

  constructor(batch: Batch, shape: ReadShape<Value>, cache?: ReadonlyMap<string, Value>) {
    super(batch, shape)
    this.#shape = shape
    this.#cache = cache
  }

  /** Has the row fetched along with the next one that is missed. */
  want(key: string): void {
    if (this.batch.statements.rowsPerStatement > 1 && !this.#cache?.has(key)) this.#wanted.add(key)
  }

  async get(key: string): Promise<Value | undefined> {
    if (this.known.has(key)) return this.known.get(key)
    const cached = this.#cache?.get(key)
    if (cached !== undefined) return cached
    const { connection, statements } = this.batch
    const keys = [key]
    for (const wanted of this.#wanted) if (wanted !== key && !this.known.has(wanted)) keys.push(wanted)
    if (this.#wanted.size > 0) this.#wanted.clear()
    const fetch = (chunk: string[]): Promise<Result<{ key: string }>> =>
      connection.query(statements.select(this.#shape, chunk.length), chunk)
    const results =
      keys.length === 1 ? [await fetch(keys)] : await Promise.all(statements.chunks(keys).map(fetch))
    for (const wanted of keys) this.known.set(wanted, undefined)
    for (const { rows } of results)
      for (const row of rows) this.known.set(row.key, this.#shape.fromRow(row as never))
    return this.known.get(key)
  }

  override put(key: string, value: Value | undefined): void {
    super.put(key, value)
    this.batch.undo.push(restorer(this.known, key))
    this.known.set(key, value)
  }
}

function restorer<Value>(map: Map<string, Value>, key: string): () => void {
  if (!map.has(key)) return () => map.delete(key)
  const before = map.get(key) as Value
  return () => map.set(key, before)
}
