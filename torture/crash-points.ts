// Loaded into each node before the gateway, which itself has no code for faults. Told a boundary by the
// parent process, it kills the node with SIGKILL at the next commit that crosses it.
import Sqlite from 'better-sqlite3'
import pg from 'pg'

export interface CrashPoint {
  when: 'before' | 'after'
  /** The commit must hold an entry of this type. */
  entry: string
}

let armed: CrashPoint | undefined
let holdsEntry = false
process.on('message', (point: CrashPoint) => {
  armed = point
})
process.channel?.unref()

const die = (): boolean => process.kill(process.pid, 'SIGKILL')

/** Dies if this statement is the commit to die before. True if it is the one to die after. */
function diesAfter(sql: string, parameters: unknown): boolean {
  if (sql.startsWith('begin')) holdsEntry = false
  if (armed && Array.isArray(parameters) && parameters.includes(armed.entry)) holdsEntry = true
  if (sql !== 'commit' || !holdsEntry) return false
  return armed?.when === 'after' || die()
}

const statements: Sqlite.Statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('select 1'))
const { run } = statements
statements.run = function (this: Sqlite.Statement, ...parameters: unknown[]): Sqlite.RunResult {
  const dies = diesAfter(this.source, parameters.flat())
  const result = run.apply(this, parameters)
  if (dies) die()
  return result
}

const query = pg.Client.prototype.query as (...args: unknown[]) => Promise<unknown>
pg.Client.prototype.query = function (
  this: pg.Client,
  config: pg.QueryConfig,
  ...rest: unknown[]
): Promise<unknown> {
  const dies = diesAfter(config.text ?? '', config.values)
  const result = query.call(this, config, ...rest)
  return dies ? result.then(die) : result
} as typeof pg.Client.prototype.query
