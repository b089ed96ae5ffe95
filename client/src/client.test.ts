import { describe, expect, test, vi } from 'vitest'
import { newOrder, World } from '../test/world.ts'
import { NotExecutedError, Yesonce } from './index.ts'
import { freePort } from './testing/program.ts'

const world = new World()

async function clientWith(options) {
  return new Yesonce({ url: world.gateway.url, token: await world.gateway.token('bot'), ...options })
}

/** Delivers every request, and loses the first reply to each POST. */
function losesReplies() {
  const lost = new Set()
  return async (url, init) => {
    const answer = await fetch(url, init)
    if (init.method === 'GET' || lost.has(url)) return answer
    lost.add(url)
    throw new TypeError('fetch failed')
  }
}

describe('calls', () => {
  test('a lost reply leads to one action and one call', async () => {
    const order = newOrder()
    const client = await clientWith({ fetch: losesReplies() })
    const [action] = await Promise.all([client.call('refund', { order, amount: 80 }), world.decide(order)])
    expect(action).toMatchObject({ status: 'executed', receipt: { approved_by: ['dana'] } })
    expect(await world.actions(order)).toHaveLength(1)
    expect(world.paid(order)).toEqual([80])
  })

  test('a wait outlasts an outage longer than retryFor', async () => {
    const order = newOrder()
    let failures = 0
    const counting = (url, init) => fetch(url, init).catch((error) => Promise.reject(++failures && error))
    const client = await clientWith({ retryFor: 0, fetch: counting })
    const settled = client.wait(await client.propose('refund', { order, amount: 80 }))
    await world.gateway.kill()
    await expect.poll(() => failures).toBeGreaterThan(2)
    await world.gateway.start()
    await world.decide(order)
    expect((await settled).status).toBe('executed')
  })

  test('aborting a call withdraws it, and aborting a wait does not', async () => {
    const order = newOrder()
    const stop = new AbortController()
    const options = { idempotencyKey: order, signal: stop.signal }
    const action = await world.agent.propose('refund', { order, amount: 80 }, options)
    await expect(world.agent.wait(action, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
      name: 'TimeoutError',
    })
    expect((await world.agent.get(action)).status).toBe('pending_approval')

    const abortsWhenWaiting = (url, init) => {
      if (url.includes('wait=')) stop.abort()
      return fetch(url, init)
    }
    const client = await clientWith({ fetch: abortsWhenWaiting })
    await expect(client.call('refund', { order, amount: 80 }, options)).rejects.toMatchObject({
      name: 'AbortError',
    })
    expect((await world.agent.get(action)).status).toBe('cancelled')
  })

  test('a number in a result keeps every digit', async () => {
    const { receipt } = await world.agent.call('read_ledger', {})
    expect(receipt.result.body).toEqual({ id: '9007199254740993123', total: 1.5 })
  })

  test('ask gives the answer, or null', async () => {
    const [first, second] = [newOrder(), newOrder()]
    const answers = Promise.all([first, second].map((question) => world.agent.ask('ask_dana', { question })))
    await world.decide(first, { type: 'respond', message: 'Blue.' })
    await world.decide(second, { type: 'reject' })
    expect(await answers).toEqual(['Blue.', null])
  })

  test('receipts go across pages', async () => {
    const run = world.agent.run()
    for (const page of [1, 2, 3]) await run.call('read_mail', { page })
    const pages = []
    for await (const action of world.agent.receipts({ run_id: run.id, limit: 2, since: new Date(0) })) {
      pages.push(action.arguments.page)
    }
    expect(pages).toEqual([3, 2, 1])
  })

  test('a decision on an action that has since been decided is a typed error', async () => {
    const order = newOrder()
    const action = await world.agent.propose('refund', { order, amount: 80 })
    const dana = await world.gateway.client('dana')
    await dana.decide(action, { type: 'reject' })
    await expect(dana.decide(action, { type: 'approve' })).rejects.toMatchObject({ code: 'not_pending' })
  })
})

describe('guard', () => {
  test('runs once through lost replies to the proposal, the claim and the result', async () => {
    const order = newOrder()
    const credit = (await clientWith({ fetch: losesReplies() })).guard('credit', (args) => world.pay(args))
    const edit = { type: 'edit', arguments: { order, amount: 30 } }
    const [value] = await Promise.all([credit({ order, amount: 80 }), world.decide(order, edit)])
    expect(value).toEqual({ paid: 30 })
    expect(world.paid(order)).toEqual([30])
    expect(await world.actions(order)).toMatchObject([
      { status: 'executed', receipt: { result: { paid: 30 } } },
    ])
  })

  test('of five workers with one key, one runs the function and all get its result', async () => {
    const order = newOrder()
    const credit = world.agent.guard('credit', (args) => world.pay(args))
    const workers = Array.from({ length: 5 }, () => credit({ order, amount: 80 }, { idempotencyKey: order }))
    await world.decide(order)
    expect(await Promise.all(workers)).toEqual(Array(5).fill({ paid: 80 }))
    expect(world.paid(order)).toEqual([80])
  })

  test('throws the action when there is no yes', async () => {
    const order = newOrder()
    const credit = world.agent.guard('credit', (args) => world.pay(args))
    const [error] = await Promise.all([
      credit({ order, amount: 80 }).catch((error) => error),
      world.decide(order, { type: 'reject' }),
    ])
    expect(error).toBeInstanceOf(NotExecutedError)
    expect(error.action.status).toBe('rejected')
    expect(world.paid(order)).toEqual([])
  })

  test("records and rethrows the function's error", async () => {
    const order = newOrder()
    const lookUp = world.agent.guard('look_up', () => Promise.reject(new RangeError('No such order.')))
    await expect(lookUp({ order })).rejects.toBeInstanceOf(RangeError)
    expect(await world.actions(order)).toMatchObject([
      { status: 'failed', receipt: { result: { error: 'No such order.' } } },
    ])
  })

  const cycle = {}
  cycle.self = cycle
  const deep = JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`)
  test.each(
    Object.entries({
      nothing: undefined,
      huge: '€'.repeat(2_000_000),
      cycle,
      deep: [deep],
      big: 5n,
      half: '\ud83d',
    }),
  )('returns and records a result that is %s', async (_, value) => {
    const order = newOrder()
    expect(await world.agent.guard('look_up', () => value)({ order })).toBe(value)
    expect(await world.actions(order)).toMatchObject([{ status: 'executed' }])
  })

  test('gives the value even if its report is lost for good', async () => {
    const onError = vi.fn()
    const noResults = (url, init) =>
      url.endsWith('/result') ? Promise.reject(new Error('down')) : fetch(url, init)
    const client = await clientWith({ fetch: noResults, retryFor: 0, onError })
    expect(await client.guard('look_up', () => 7)({})).toBe(7)
    expect(onError.mock.calls).toMatchObject([[{ code: 'unreachable' }]])
  })

  test('runs nothing when the gateway cannot be reached', async () => {
    const fn = vi.fn()
    const client = await clientWith({ url: `http://127.0.0.1:${await freePort()}`, retryFor: 100 })
    const failure = {
      code: 'unreachable',
      idempotencyKey: expect.any(String),
      message: expect.stringContaining('ECONNREFUSED'),
    }
    await expect(client.guard('look_up', fn)({})).rejects.toMatchObject(failure)
    expect(fn).not.toHaveBeenCalled()
  })
})

describe('runs and events', () => {
  test.each(['a/b?c#d %2F', '注文 😀', 'x'.repeat(200)])(
    'a run named %s keeps its state, usage and keys',
    async (id) => {
      const run = world.agent.run(id)
      await run.start({ onBehalfOf: 'ines', userRequest: 'Go.', deadline: new Date(Date.now() + 3_600_000) })
      await run.save({ step: 2 })
      for (const _twice of [1, 2]) {
        await run.step({ step_id: 'one', input_tokens: 7, cost: 0.5 })
        await run.call('read_mail', {}, { callId: 'é' })
      }
      expect(await run.state()).toEqual({ step: 2 })
      await expect(run.pausedState()).rejects.toThrow('is not paused')
      const open = await run.propose('refund', { order: newOrder(), amount: 5 })
      expect(await run.end()).toMatchObject({
        run_id: id,
        requester: { name: 'ines' },
        usage: { model_calls: 1, input_tokens: 7, cost: 0.5 },
        actions: [{ status: 'executed' }, { status: 'expired' }],
        not_done: [{ action_id: open.action_id }],
      })
      await expect(run.call('read_mail', {})).rejects.toMatchObject({ code: 'run_ended' })
    },
  )

  test('a run id that would change the route is refused', async () => {
    await expect(world.agent.run('..').get()).rejects.toMatchObject({ code: 'invalid_request' })
  })

  test('events go on after a restart, with none lost or repeated', async () => {
    const run = world.agent.run()
    const stop = new AbortController()
    const types = []
    const following = (async () => {
      for await (const event of world.agent.events({ after: 0, signal: stop.signal })) {
        if (event.run_id === run.id) types.push(event.type)
      }
    })()
    const action = await run.propose('refund', { order: newOrder(), amount: 5 })
    await expect.poll(() => types).toEqual(['action.requested'])
    await world.gateway.kill()
    await world.gateway.start()
    await world.agent.cancel(action)
    await expect.poll(() => types).toEqual(['action.requested', 'action.cancelled'])
    stop.abort()
    await following
  })
})

describe('mistakes', () => {
  test.each([
    { token: '' },
    { token: 'two words' },
    { url: 'localhost:7400' },
    { url: 'http://a:b@localhost' },
  ])('%j is refused at once', async (options) => {
    await expect(clientWith(options)).rejects.toMatchObject({ code: 'misconfigured' })
  })

  test('a bad token is not retried, by calls or by the event stream', async () => {
    const client = await clientWith({ token: 'wrong' })
    await expect(client.call('read_mail', {})).rejects.toMatchObject({ code: 'unauthorized' })
    await expect(client.events().next()).rejects.toMatchObject({ code: 'unauthorized' })
  })

  test.each([200, 302, 404])('a web page with status %i is named as the wrong URL', async (status) => {
    const client = await clientWith({ fetch: async () => new Response('<html>', { status }) })
    await expect(client.call('read_mail', {})).rejects.toMatchObject({ code: 'bad_response' })
  })

  test('a request past the size limit is refused, not retried', async () => {
    const call = world.agent.call('read_mail', { text: 'x'.repeat(10_000_000) })
    await expect(call).rejects.toMatchObject({ code: 'too_large' })
  })
})
