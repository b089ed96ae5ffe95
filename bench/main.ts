import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { upstream } from './contenders.ts'
import { raceMcp, raceOnPostgres, raceOnSqlite, raceUngated } from './races.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '2' },
    /** For `scale`. */
    past: { type: 'string', default: '1000000' },
  },
})
const pace = { rounds: Number(values.rounds), seconds: Number(values.seconds) }

const PARTS: Record<string, () => Promise<unknown>> = {
  sqlite: () => raceOnSqlite(pace),
  postgres: () => raceOnPostgres(pace),
  rest: () => raceUngated(pace),
  mcp: () => raceMcp(pace),
  verdict: async () => (await import('./verdict.ts')).timeVerdicts(),
  'slow-flush': () => raceOnSqlite(pace, true).then(() => raceOnPostgres(pace, true)),
}
/** These take minutes, and run only when named. */
const LONG_PARTS: typeof PARTS = {
  scale: async () => (await import('./scale.ts')).timeAtScale(pace, Number(values.past)),
  doors: async () => (await import('./doors.ts')).timeDoors(),
}

console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`)
const parts = { ...PARTS, ...LONG_PARTS }
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = parts[name]
  if (!part) throw new Error(`There is no part "${name}". The parts: ${Object.keys(parts).join(', ')}.`)
  await part()
}
upstream.stop()
