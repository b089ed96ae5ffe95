import { once } from 'node:events'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { newOrder, World } from '../../test/world.ts'
import { Yesonce } from '../index.ts'
import { resumeRuns } from './resume-runs.ts'

const world = new World()
const cursorFile = () => join(world.gateway.folder, 'cursor')

async function startWorker(resume = (run) => run.end(), clientOptions = {}, options = {}) {
  const resumed = []
  const stopping = new AbortController()
  const client = new Yesonce({
    url: world.gateway.url,
    token: await world.gateway.token('bot'),
    ...clientOptions,
  })
  const done = resumeRuns(client, {
    cursor: cursorFile(),
    signal: stopping.signal,
    ...options,
    async resume(run, lease) {
      await resume(run, lease)
      resumed.push(run.id)
    },
  })
  const stop = () => {
    stopping.abort()
    return done
  }
  onTestFinished(stop)
  return { resumed, stop }
}

async function pausedRun(...orders) {
  const run = world.agent.run()
  for (const order of orders) await run.propose('refund', { order, amount: 80 })
  await run.pause({ orders })
  return run
}

async function lastEventOf({ action_id }) {
  for await (const event of world.agent.events({ after: 0 }))
    if (event.action_id === action_id && event.type === 'action.executed') return event.seq
}

const ownCursor = (lease) => ({ cursor: { load() {}, save() {} }, lease })

test('continues every run that was decided during downtime, once', async () => {
  const orders = Array.from({ length: 8 }, newOrder)
  const runs = await Promise.all(orders.map((order) => pausedRun(order)))
  const first = await startWorker()
  await world.decide(orders[0])
  await expect.poll(() => first.resumed).toEqual([runs[0].id])
  await first.stop()
  expect(Number(await readFile(cursorFile(), 'utf8'))).toBeGreaterThan(0)

  for (const order of orders.slice(1)) await world.decide(order)
  await world.gateway.kill()
  const second = await startWorker()
  await world.gateway.start()
  const rest = runs.slice(1).map(({ id }) => id)
  await expect.poll(() => second.resumed.toSorted()).toEqual(rest.sort())
})

test('waits until all of a run has settled, and leaves a run that never paused', async () => {
  const [a, b, later] = [newOrder(), newOrder(), newOrder()]
  const [both, marker] = [await pausedRun(a, b), await pausedRun(later)]
  await world.agent.run().call('read_mail', {})
  // This handler does not end its runs, and their own calls raise more events.
  const { resumed, stop } = await startWorker((run) => run.call('read_mail', {}))
  await world.decide(a)
  await world.decide(later)
  await expect.poll(() => resumed).toEqual([marker.id])
  await world.decide(b, { type: 'reject' })
  await expect.poll(() => resumed).toEqual([marker.id, both.id])
  await stop()
  expect(resumed).toHaveLength(2)
  expect(await both.state()).toEqual({ orders: [a, b] })
})

test.each(['refund', 'read_mail'])(
  'continues a run that pauses only after its %s has settled',
  async (tool) => {
    const order = newOrder()
    const run = world.agent.run()
    const action = await run.propose(tool, { order, amount: 80 })
    if (action.status === 'pending_approval') await world.decide(order)
    await world.agent.wait(action)
    let looks = 0
    const counting = (url, init) => fetch(url, init).finally(() => url.endsWith(run.id) && looks++)
    const { resumed } = await startWorker(undefined, { fetch: counting })
    await expect.poll(() => looks).toBeGreaterThan(0)
    // Once the cursor has passed the run, only a new event can bring the worker back to it.
    const last = await lastEventOf(action)
    await expect.poll(async () => Number(await readFile(cursorFile(), 'utf8'))).toBeGreaterThanOrEqual(last)
    await run.pause()
    await expect.poll(() => resumed).toEqual([run.id])
  },
)

test('a run that fails holds up no other, and is still due after a restart', async () => {
  const [bad, good] = [newOrder(), newOrder()]
  const [failing, fine] = [await pausedRun(bad), await pausedRun(good)]
  const onError = vi.fn()
  const resume = (run) => (run.id === failing.id ? Promise.reject(new Error('No quota.')) : run.end())
  const first = await startWorker(resume, { onError })
  await world.decide(bad)
  await world.decide(good)
  await expect.poll(() => first.resumed).toEqual([fine.id])
  await expect.poll(() => onError.mock.calls.length).toBeGreaterThan(1)
  await first.stop()
  const second = await startWorker()
  await expect.poll(() => second.resumed).toEqual([failing.id])
})

test('of two workers, one continues a run, however long it takes', async () => {
  const order = newOrder()
  const run = await pausedRun(order)
  let [entered, leases] = [0, 0]
  const counting = {
    fetch: (url, init) => fetch(url, init).finally(() => url.endsWith('/lease') && leases++),
  }
  async function resume(paused) {
    if (paused.id === run.id) entered++
    await sleep(10_000)
  }
  const workers = await Promise.all([1, 2].map(() => startWorker(resume, counting, ownCursor(6000))))
  await world.decide(order)
  await expect.poll(() => workers.flatMap(({ resumed }) => resumed)).toContain(run.id)
  await Promise.all(workers.map(({ stop }) => stop()))
  expect([entered, leases > 4]).toEqual([1, true])
})

test('a worker that is cut off is told to stop, and another takes its run', async () => {
  const order = newOrder()
  const run = await pausedRun(order)
  let isCutOff = false
  const failing = {
    fetch: (url, init) => (isCutOff ? Promise.reject(new Error('No route.')) : fetch(url, init)),
  }
  const lost = vi.fn()
  async function resume(_, { signal }) {
    isCutOff = true
    if (!signal.aborted) await once(signal, 'abort')
    lost(signal.reason.message)
    throw signal.reason
  }
  await startWorker(resume, { ...failing, retryFor: 0, onError() {} }, ownCursor(1000))
  await world.decide(order)
  await expect.poll(() => isCutOff).toBe(true)
  const { resumed } = await startWorker(undefined, {}, ownCursor())
  await expect.poll(() => resumed).toEqual([run.id])
  await expect.poll(() => lost.mock.calls).toEqual([[`The lease on run ${run.id} was lost.`]])
})

test('a damaged cursor file is named', async () => {
  const cursor = join(world.gateway.folder, 'damaged')
  await writeFile(cursor, 'x')
  await expect(resumeRuns(world.agent, { cursor, resume() {} })).rejects.toThrow('holds no cursor')
})
