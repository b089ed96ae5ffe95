import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { openSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Pool } from 'undici'
import { send } from '../rig/http.ts'
import { BIN, isRunning, yesonce } from '../rig/processes.ts'
import { type Contender, newFile, scratch, startGateway } from './contenders.ts'
import { compare, describe, type Figures, load, quantile, verdict } from './measure.ts'
import type { Pace } from './races.ts'
import { cycle, proposal } from './work.ts'

const RUN_SIZE = 100

/** Linux's figure for the most that a process has held. */
function peakMegabytes(pid: number | undefined): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
}

async function timeCommand(args: string[], output = '/dev/null'): Promise<string> {
  const from = performance.now()
  const child = spawn(process.execPath, [BIN, ...args], {
    stdio: ['ignore', openSync(output, 'w'), 'ignore'],
  })
  const exit = once(child, 'exit')
  let peak = 0
  for (; isRunning(child); await Promise.race([sleep(100), exit])) peak = peakMegabytes(child.pid) || peak
  if (child.exitCode !== 0) throw new Error(`yesonce ${args.join(' ')} failed.`)
  return `${((performance.now() - from) / 1000).toFixed(1)} s, ${peak.toFixed(0)} MB`
}

async function timeCommands({ config = '' }: Contender, past: number): Promise<void> {
  const [log, checkpoint, key] = ['log', 'checkpoint', 'key'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ]
  const own = ['--config', config]
  await timeCommand(['audit', 'checkpoint', ...own], checkpoint)
  writeFileSync(key, await yesonce(config, 'audit', 'key'))
  const times = {
    export: await timeCommand(['audit', 'export', ...own], log),
    verify: await timeCommand(['audit', 'verify', log, '--checkpoint', checkpoint, '--key', key]),
    replay: await timeCommand(['replay', config, ...own]),
    report: await timeCommand(['report', ...own]),
  }
  console.log(
    `  ${past} actions: ${Object.entries(times)
      .map((time) => time.join(' '))
      .join('; ')}`,
  )
}

async function waitingCount({ pool }: Contender): Promise<number> {
  const { text } = await send(pool, 'GET', '/metrics', {})
  return Number(/yesonce_actions\{status="pending_approval"\} (\d+)/.exec(text)?.[1])
}

/** Every action is made by real requests. A tenth as many wait, and a hundredth as many are long-polled. */
export async function timeAtScale({ rounds, seconds }: Pace, past: number): Promise<void> {
  const database = newFile()
  const full = await startGateway(database, {}, { limits: { waiting_per_agent: past } })
  console.log('Commands over the whole history:')
  for (const [count, total] of [
    [past / 10, past / 10],
    [past - past / 10, past],
  ] as const) {
    await load(cycle(full), 128, (started) => started < count)
    await timeCommands(full, total)
  }

  const waiting: string[] = []
  const wait = async (run: number): Promise<number> =>
    waiting.push((await proposal(full, 'slow_refund', undefined, { run_id: `run-${run}` })).action_id)
  let proposed = 0
  await load(
    () => wait(Math.floor(proposed++ / RUN_SIZE)),
    128,
    (started) => started < past / 10,
  )
  const polls = new Pool(full.url)
  for (const id of waiting.slice(0, past / 100)) {
    void (async () => {
      while (!polls.destroyed)
        await send(polls, 'GET', `/v1/actions/${id}?wait=60`, full.as.bot).catch(() => sleep(100))
    })()
    if (polls.stats.size % 200 === 0) await sleep(50)
  }
  const empty = await startGateway(newFile())
  const [loaded, bare] = (await compare(
    [full, empty].map((one) => ({ work: cycle(one), process: one.process })),
    32,
    rounds,
    seconds,
  )) as [Figures, Figures]
  const peak = peakMegabytes(full.process.pid)
  console.log(
    `Cycles with ${past} past, ${await waitingCount(full)} waiting and ${polls.stats.running} long polls; ${(statSync(database).size / 2 ** 30).toFixed(1)} GiB`,
  )
  console.log(`  full  ${describe(loaded)}\n  empty ${describe(bare)}`)
  console.log(
    `  ${((100 * loaded.rate) / bare.rate).toFixed(0)}% of the rate; at least 80%: ${verdict(loaded.rate >= 0.8 * bare.rate)}`,
  )
  console.log(`  ${peak.toFixed(0)} MB at the most; under 400: ${verdict(peak < 400)}`)
  await Promise.all([polls.destroy(), empty.stop()])

  // One deadline for all their runs makes them expire in the same millisecond.
  const deadline = Date.now() + 5000 + past / 40
  const body = JSON.stringify({ deadline: new Date(deadline).toISOString() })
  let run = 0
  await load(
    () => send(full.pool, 'PUT', `/v1/runs/run-${run++}`, full.as.bot, body),
    4,
    (started) => started < waiting.length / RUN_SIZE,
  )
  await sleep(Math.max(0, deadline - Date.now()))
  let left = waiting.length
  const meanwhile = load(cycle(full), 4, () => left > 4)
  while (left > 4 && Date.now() < deadline + 300_000) left = await sleep(1000).then(() => waitingCount(full))
  left = 0
  const times = await meanwhile
  console.log(`${waiting.length} expiring together took ${((Date.now() - deadline) / 1000).toFixed(0)} s`)
  console.log(
    `  cycles meanwhile: p50 ${quantile(times, 0.5).toFixed(1)} ms, p99 ${quantile(times, 0.99).toFixed(1)} ms, worst ${quantile(times, 1).toFixed(0)} ms`,
  )
  await full.stop()
}
