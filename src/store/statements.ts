import { type RawBuilder, sql } from 'kysely'
import type { ReadShape, Shape } from './shapes.ts'
import type { Db } from './tables.ts'

const list = (names: string[]): RawBuilder<unknown> => sql.join(names.map((name) => sql.id(name)))
const blanks = (count: number): RawBuilder<unknown> => sql`(${sql.join(Array(count).fill(0))})`

/** The statements of every batch, compiled once for each number of rows. */
export class Statements {
  readonly rowsPerStatement: number
  readonly updateHead: string
  readonly #db: Db
  readonly #compiled = new Map<string, string>()

  constructor(db: Db, rowsPerStatement: number) {
    this.#db = db
    this.rowsPerStatement = rowsPerStatement
    this.updateHead = db.updateTable('head').set({ seq: 0, version: 0, settings_version: 0 }).compile().sql
  }

  upsert({ table, key, fixed, changing }: Shape<never>, count: number): string {
    return this.#once(`upsert ${table} ${count}`, () => {
      const columns = [...key, ...fixed, ...changing]
      const insert = sql`insert into ${sql.id(table)} (${list(columns)}) values ${sql.join(Array(count).fill(blanks(columns.length)))}`
      if (changing.length === 0) return insert
      const updates = changing.map((column) => sql`${sql.id(column)} = excluded.${sql.id(column)}`)
      return sql`${insert} on conflict (${list(key)}) do update set ${sql.join(updates)}`
    })
  }

  select({ table, key, read }: ReadShape<unknown>, count: number): string {
    return this.#once(
      `select ${table} ${count}`,
      () =>
        sql`select ${list(key)} as key, ${list(read)} from ${sql.id(table)} where ${list(key)} in ${blanks(count)}`,
    )
  }

  delete({ table, key }: Shape<never>, count: number): string {
    return this.#once(
      `delete ${table} ${count}`,
      () => sql`delete from ${sql.id(table)} where ${list(key)} in ${blanks(count)}`,
    )
  }

  /** Splits `items` into the groups that one statement takes. */
  chunks<Item>(items: Item[]): Item[][] {
    const chunks: Item[][] = []
    for (let at = 0; at < items.length; at += this.rowsPerStatement)
      chunks.push(items.slice(at, at + this.rowsPerStatement))
    return chunks
  }

  #once(name: string, build: () => RawBuilder<unknown>): string {
    let text = this.#compiled.get(name)
    if (text === undefined) {
      text = build().compile(this.#db).sql
      this.#compiled.set(name, text)
    }
    return text
  }
}
