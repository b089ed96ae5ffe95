import { type RawBuilder, sql } from 'kysely'
import type { ReadShape, Shape } from './shapes.ts'
import type { Db } from './tables.ts'

const list = (names: string[]): RawBuilder<unknown> => sql.join(names.map((name) => sql.id(name)))
const blanks = (count: number): RawBuilder<unknown> => sql`(${sql.join(Array(count).fill(0))})`

type Builder<Of> = (shape: Of, count: number) => RawBuilder<unknown>

const upsertOf: Builder<Shape<never>> = ({ table, key, fixed, changing }, count) => {
  const columns = [...key, ...fixed, ...changing]
  const rows = sql.join(Array(count).fill(blanks(columns.length)))
  const insert = sql`insert into ${sql.id(table)} (${list(columns)}) values ${rows}`
  if (changing.length === 0) return insert
  const updates = changing.map((column) => sql`${sql.id(column)} = excluded.${sql.id(column)}`)
  return sql`${insert} on conflict (${list(key)}) do update set ${sql.join(updates)}`
}

const selectOf: Builder<ReadShape<unknown>> = ({ table, key, read }, count) =>
  sql`select ${list(key)} as key, ${read} from ${sql.id(table)} where ${list(key)} in ${blanks(count)}`

const deleteOf: Builder<Shape<never>> = ({ table, key }, count) =>
  sql`delete from ${sql.id(table)} where ${list(key)} in ${blanks(count)}`

/** The statements of every batch, compiled once for each number of rows. */
export class Statements {
  readonly rowsPerStatement: number
  readonly updateHead: string
  readonly #db: Db
  readonly #compiled = new Map<unknown, Record<string, string[]>>()

  constructor(db: Db, rowsPerStatement: number) {
    this.#db = db
    this.rowsPerStatement = rowsPerStatement
    this.updateHead = db.updateTable('head').set({ seq: 0, version: 0, settings_version: 0 }).compile().sql
  }

  upsert(shape: Shape<never>, count: number): string {
    return this.#once(upsertOf, shape, count)
  }

  select(shape: ReadShape<unknown>, count: number): string {
    return this.#once(selectOf, shape, count)
  }

  delete(shape: Shape<never>, count: number): string {
    return this.#once(deleteOf, shape, count)
  }

  /** Splits `items` into the groups that one statement takes. */
  chunks<Item>(items: Item[]): Item[][] {
    const chunks: Item[][] = []
    for (let at = 0; at < items.length; at += this.rowsPerStatement)
      chunks.push(items.slice(at, at + this.rowsPerStatement))
    return chunks
  }

  #once<Of extends Shape<never>>(build: Builder<Of>, shape: Of, count: number): string {
    const ofKind = this.#compiled.get(build) ?? {}
    const texts = ofKind[shape.table] ?? []
    if (texts[count] === undefined) {
      texts[count] = build(shape, count).compile(this.#db).sql
      this.#compiled.set(build, { ...ofKind, [shape.table]: texts })
    }
    return texts[count]
  }
}
