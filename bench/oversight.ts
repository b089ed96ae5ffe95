// How often simulated reviewers are flagged, and what a report over a million simulated actions costs the gate.
// Usage: npx tsx bench/oversight.ts rates [FIRST_SEED] | scale [ACTIONS] [postgres]. `scale` needs a build.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Pool } from 'undici'
import { demoScenario, loadMonth } from '../demo/month.ts'
import { headersFor, send } from '../rig/http.ts'
import { BIN, freePort, startServer, stopProcess, yesonce } from '../rig/processes.ts'
import type { Report } from '../src/contract/oversight.ts'
import { AGENT, toolOf } from '../src/oversight/simulation/scenario.ts'
import { type Conditions, trial } from '../src/oversight/simulation/trial.ts'
import { openStore } from '../src/store/store.ts'
import { postgres, sqlite } from '../test/support/databases.ts'
import { forSeconds, load, quantile } from './measure.ts'

const SEEDS = 200
const MOST_P99 = 250

interface Case extends Conditions {
  /** Count only those flagged within this many decisions. */
  within?: number
  meets?: (share: number) => boolean
}

const CASES: Case[] = [
  ...[0.005, 0.1].map(
    (badShare): Case => ({
      temperament: 'stamper',
      badShare,
      days: 7,
      within: 50,
      meets: (share) => share >= 0.95,
    }),
  ),
  ...[0, 0.005, 0.1].map(
    (badShare): Case => ({
      temperament: 'careful',
      badShare,
      drillRate: 0.02,
      meets: (share) => share <= 0.05,
    }),
  ),
  { temperament: 'tiring', badShare: 0.005 },
  { temperament: 'idle', badShare: 0.005 },
  { temperament: 'idle', badShare: 0.005, drillRate: 0.02 },
]

function rates(firstSeed: number): void {
  console.log(`Simulated reviewers, seeds ${firstSeed} to ${firstSeed + CASES.length * SEEDS - 1}`)
  for (const [index, { within = Number.POSITIVE_INFINITY, meets, ...conditions }] of CASES.entries()) {
    const flagged = Array.from({ length: SEEDS }, (_, seed) =>
      trial(firstSeed + index * SEEDS + seed, conditions),
    )
      .flatMap(({ flaggedAfter }) => flaggedAfter ?? [])
      .filter((decisions) => decisions <= within)
    const after = flagged.length > 0 ? `, after a median of ${quantile(flagged, 0.5)} decisions` : ''
    console.log(`${JSON.stringify({ ...conditions, within })}: ${flagged.length} of ${SEEDS} flagged${after}`)
    if (meets?.(flagged.length / SEEDS) === false) process.exitCode = 1
  }
}

/** A gateway that had lived through this history would have followed its log long ago. */
async function skipBacklog(location: string): Promise<void> {
  await sleep(3000)
  const store = await openStore(location)
  await store.write(async (tx) => {
    const cursors = (await tx.sql()).selectFrom('marks').select('key').where('key', 'like', 'cursor:%')
    for (const { key } of await cursors.execute()) tx.putMark(key, tx.seq)
  })
  await store.close()
}

async function scale(actions: number, usesPostgres: boolean): Promise<void> {
  const database = await (usesPostgres ? postgres : sqlite).create()
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-bench-'))
  const file = join(folder, 'yesonce.yaml')
  const listen = `127.0.0.1:${await freePort()}`
  const url = `http://${listen}`
  const pool = new Pool(url, { headersTimeout: 0 })
  try {
    writeFileSync(
      file,
      `listen: ${listen}\ndatabase: ${database.location}\npeople:\n  audrey: { roles: [auditor] }\n`,
    )
    // Weekends are quiet, so a year has some 290 days' worth. A tenth of the calls go to people, at three desks.
    const perDay = actions / 290
    const volume = { days: 365, requestsPerDay: perDay / 30, lookupsPerDay: perDay * 0.9 }
    await loadMonth(file, { ...demoScenario(Date.now()), ...volume })
    const agent = headersFor(await yesonce(file, 'token', 'create', AGENT))
    const auditor = headersFor(await yesonce(file, 'token', 'create', 'audrey'))
    // Sealing the whole history would otherwise go on beside the measurement.
    await yesonce(file, 'audit', 'checkpoint')
    const gateway = await startServer([BIN, 'serve', '--config', file], url)
    const body = JSON.stringify({ tool: toolOf('lookup'), arguments: { order: 'A-1' } })
    const call = async (): Promise<void> => {
      const { status, text } = await send(pool, 'POST', '/v1/actions', agent, body)
      if (status >= 300) throw new Error(text)
    }
    const describe = async (times: number[]): Promise<string> => {
      const metrics = (await send(pool, 'GET', '/metrics', auditor)).text
      const memory = Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 2 ** 20
      const [p50, p99, most] = [0.5, 0.99, 1].map((share) => quantile(times, share).toFixed(1))
      return `a call takes ${p50} ms (p99 ${p99}, most ${most}); ${memory.toFixed(0)} MiB resident`
    }
    try {
      await skipBacklog(database.location)
      console.log(`No report: ${await describe(await load(call, 1, forSeconds(5)))}`)
      for (const days of [37, 366]) {
        const from = performance.now()
        let isReading = true
        const reading = send(
          pool,
          'GET',
          `/v1/oversight?since=${days}d&until=${new Date(Date.now() - 3_600_000).toISOString()}`,
          auditor,
        )
        void reading.finally(() => {
          isReading = false
        })
        const times = await load(call, 1, () => isReading)
        const { overall }: Report = JSON.parse((await reading).text)
        const seconds = ((performance.now() - from) / 1000).toFixed(1)
        console.log(`A report over ${overall.calls} actions, ${seconds} s: ${await describe(times)}`)
        if (quantile(times, 0.99) > MOST_P99) process.exitCode = 1
      }
    } finally {
      await stopProcess(gateway)
    }
  } finally {
    await pool.close()
    await database.drop()
    rmSync(folder, { recursive: true, force: true })
  }
}

const [part = 'rates', size, kind] = process.argv.slice(2)
if (part === 'rates') rates(Number(size ?? 100_000))
else if (part === 'scale') await scale(Number(size ?? 1_000_000), kind === 'postgres')
else throw new Error('Give rates or scale.')
