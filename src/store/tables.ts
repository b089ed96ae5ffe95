import { type DatabaseConnection, DummyDriver, Kysely, type QueryResult } from 'kysely'
import type { Entry } from '../audit/entry.ts'
import type { Status } from '../contract/actions.ts'
import type { Approval } from '../contract/verdict.ts'
import type { Connection, Database } from './database.ts'

/** Times are milliseconds, documents are JSON text, and flags are 0 or 1, on both databases. */
export interface Tables {
  head: { seq: number; version: number; settings_version: number }
  entries: Entry
  actions: {
    id: string
    status: Status
    agent: string
    tool: string
    run_id: string | null
    requester: string | null
    approval: Approval
    drill: number
    created_at: number
    /** When the sweep must look at it; for a waiting action, its expiry. */
    due_at: number | null
    settled_at: number | null
    approved_by: string | null
    doc: string
    result: string | null
  }
  /** An action's arguments and context, where they are too large for its document. */
  bulks: { action_id: string; doc: string }
  /** Who sees which action. `pending_until` is set while it waits for a decision. */
  audience: { label: string; action_id: string; pending_until: number | null }
  runs: { key: string; agent: string; created_at: number; doc: string }
  run_states: { key: string; state: string }
  run_steps: { run_key: string; step_id: string; at: number; position: number; doc: string }
  /** What each call added to a limit's bucket, in billionths. */
  shares: { bucket: string; at: number; action_id: string; amount: string }
  /** Small values by key that writes consult: repeats, counters, limit totals, cursors. */
  marks: { key: string; value: string }
  /** Small values that every node holds in memory: the active policy, switches, pins. */
  settings: { key: string; value: string }
  /** One row, which a backup leaves out: a database without it was restored. */
  lineage: { home: string }
  policies: { version: string; document: string; loaded_at: number }
}

/** A part with tables of its own reaches them with `db.withTables<ItsTables>()`. */
export type Db = Kysely<Tables>

/** A query builder whose queries run on `connection`. Transactions belong to `Store.write`. */
export function builderOn(database: Database, connection: () => Connection): Db {
  const acquired: DatabaseConnection = {
    async executeQuery<Row>({
      sql,
      parameters,
    }: {
      sql: string
      parameters: readonly unknown[]
    }): Promise<QueryResult<Row>> {
      const { rows, changes } = await connection().query<Row>(sql, parameters)
      return { rows, numAffectedRows: BigInt(changes) }
    },
    streamQuery() {
      throw new Error('Read in pages instead of streaming')
    },
  }
  const driver = Object.assign(new DummyDriver(), { acquireConnection: async () => acquired })
  return new Kysely<Tables>({ dialect: { ...database.grammar, createDriver: () => driver } })
}
