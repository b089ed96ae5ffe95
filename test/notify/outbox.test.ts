import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { describe, expect, it, onTestFinished } from 'vitest'
import { notifyDb } from '../../src/store/notify/tables.ts'
import { BIN } from '../support/cli.ts'
import { databases, POSTGRES, postgres } from '../support/databases.ts'
import { post, type TestGateway } from '../support/gateway.ts'
import { freePort } from '../support/upstream.ts'
import {
  delivered,
  ENV,
  gated,
  hook,
  MINUTE,
  mailChannel,
  planned,
  SECRETS,
  startGateway,
  startMailbox,
  startReceiver,
  startWithMail,
  verified,
} from './support.ts'

const forOmar = gated({ approvers: { person: 'omar' } })
const agents = { bot: { owner: 'dana', tools: ['*'] }, other: { owner: 'dana', tools: ['*'] } }
const health = async (test: TestGateway) => (await test.get('omar', '/v1/channels')).body

describe.each(databases)('the outbox on $name', (on) => {
  const start = (channels: object, tools: object = { pay: forOmar }) =>
    startGateway({ secrets: SECRETS, agents, channels, tools }, { on, env: ENV })

  it('posts a signed event for each step of an action, without its content', async () => {
    const [receiver, upstream] = [await startReceiver(), await startReceiver()]
    const channels = {
      all: hook(`${receiver.origin}/all`),
      ends: { ...hook(`${receiver.origin}/ends`, { events: ['action.executed'] }), tools: ['ref*'] },
      none: { ...hook(`${receiver.origin}/none`), agents: ['other'] },
    }
    const tools = {
      refund: post(upstream.origin, 'before_call', { approvers: { role: 'finance' } }),
      look: post(upstream.origin, 'none'),
    }
    const test = await start(channels, tools)
    await test.propose('look')
    const action = await test.propose('refund', { order: 'private-order' }, { run_id: 'run-1' })
    await delivered(test)
    await test.decide('omar', action)
    await test.settled(action)
    await delivered(test)

    const at = (path: string) => verified(receiver.received.filter(({ url }) => url === path))
    const events = at('/all')
      .filter(({ data }) => data.action_id === action.action_id)
      .sort((a, b) => a.data.seq - b.data.seq)
    expect(events.map(({ type, timestamp }) => [type, Date.parse(timestamp)])).toEqual(
      (await test.entries(action)).map(({ type, at }) => [type, at]),
    )
    expect(events[0].data).toMatchObject({
      status: 'pending_approval',
      agent: 'bot',
      tool: 'refund',
      run_id: 'run-1',
    })
    expect(at('/ends')).toMatchObject([
      { type: 'action.executed', data: { action_id: action.action_id, status: 'executed' } },
    ])
    expect(at('/none')).toEqual([])
    expect(JSON.stringify(receiver.received)).not.toContain('private-order')
  })

  it('honours Retry-After with the same id, and shows the failure until it is over', async () => {
    let isDown = true
    const receiver = await startReceiver({
      '/': (response) => response.writeHead(isDown ? 503 : 204, { 'retry-after': 300 }).end(),
    })
    const test = await start({ agent: hook(receiver.origin) })
    await test.propose('pay', { order: 1 })
    await expect
      .poll(() => health(test))
      .toMatchObject({
        channels: [{ owed: 1, retrying: 1 }],
        failures: [{ error: 'The server answered 503.', attempts: 1 }],
      })
    expect((await test.get('omar', '/metrics')).text).toContain('yesonce_notices_retrying{channel="agent"} 1')
    isDown = false
    await test.read(await test.propose('pay', { order: 2 }), 2)
    expect(receiver.received).toHaveLength(1)
    test.ahead += 5 * MINUTE
    await delivered(test)
    expect(new Set(verified(receiver.received).map(({ id }) => id)).size).toBe(2)
    expect(receiver.received).toHaveLength(3)
    expect((await health(test)).failures).toEqual([])
  })

  it('follows no redirect, gives up on 410, and lets an admin retry', async () => {
    let status = 410
    const receiver = await startReceiver({
      '/gone': (response) => response.writeHead(status).end(),
      '/moved': (response) => response.writeHead(307, { location: '/elsewhere' }).end(),
    })
    const test = await start({
      gone: hook(`${receiver.origin}/gone`),
      moved: hook(`${receiver.origin}/moved`),
    })
    await test.propose('pay', { order: 1 })
    await expect
      .poll(async () => (await health(test)).channels)
      .toMatchObject([{ failed: 1, owed: 0 }, { retrying: 1 }])
    status = 200
    expect((await test.post('dana', '/v1/channels/gone/retry')).status).toBe(403)
    expect((await test.post('omar', '/v1/channels/lost/retry')).status).toBe(404)
    await test.post('omar', '/v1/channels/gone/retry')
    await expect.poll(async () => (await health(test)).channels[0]).toMatchObject({ failed: 0, owed: 0 })
    expect(receiver.received.filter(({ url }) => url !== '/moved').map(({ url }) => url)).toEqual([
      '/gone',
      '/gone',
    ])

    test.ahead += 11 * 24 * 60 * MINUTE
    await expect.poll(async () => (await health(test)).channels[1].failed).toBe(1)
    await test.restart()
    await expect.poll(async () => (await health(test)).channels[1].failed).toBe(0)
  })

  it('lets neither a decision nor another channel wait for one that hangs', async () => {
    const receiver = await startReceiver({ '/hangs': () => {} })
    const test = await start({ slow: hook(`${receiver.origin}/hangs`), quick: hook(receiver.origin) })
    const action = await test.propose('pay', { order: 1 })
    await expect.poll(() => receiver.received.length).toBe(2)
    expect((await test.decide('omar', action)).body.status).toBe('approved')
    await expect.poll(() => receiver.received.filter(({ url }) => url === '/').length).toBe(2)
  })

  it('replays no history to a channel that is added later', async () => {
    const receiver = await startReceiver()
    const test = await start({})
    const ids = [(await test.propose('pay', { order: 0 })).action_id]
    for (const name of ['first', 'second']) {
      await test.reload((config) => {
        config.channels[name] = hook(`${receiver.origin}/${name}`)
      })
      ids.push((await test.propose('pay', { order: name })).action_id)
    }
    await delivered(test)
    const heard = (path: string) =>
      verified(receiver.received.filter(({ url }) => url === path))
        .map(({ data }) => data.action_id)
        .sort()
    expect([heard('/first'), heard('/second')]).toEqual([ids.slice(1), ids.slice(2)])
  })

  it('turns a flood into one digest, which leaves out what has settled', async () => {
    const { test, mailbox } = await startWithMail(
      {
        tools: { pay: gated({ approvers: { person: 'omar' }, expires_in: '8h' }) },
        routing: { digest: { after: 2, per: '30m' } },
      },
      { on },
    )
    const actions = []
    for (let order = 0; order < 40; order++) actions.push(await test.propose('pay', { order }))
    await expect.poll(() => mailbox.mails.length).toBe(2)
    await test.decide('omar', actions[2], 'reject')
    await planned(test)
    test.ahead += 30 * MINUTE
    await delivered(test)
    expect(mailbox.mails.map(({ subject }) => subject)).toEqual([
      'Approval needed: Pay order 0',
      'Approval needed: Pay order 1',
      '37 requests: 37 waiting',
    ])
    expect(mailbox.mails[2].text).toMatch(/waiting\n\nApproval needed: Pay order 3\n[\s\S]*And 27 more/)
  })

  it('sends a digest early rather than let a request expire unseen', async () => {
    const { test, mailbox } = await startWithMail(
      { tools: { pay: forOmar }, routing: { digest: { after: 1, per: '1h' } } },
      { on },
    )
    for (const order of [1, 2]) await test.propose('pay', { order })
    await planned(test)
    test.ahead += 5 * MINUTE
    await expect.poll(() => mailbox.subjects()).toContain('omar: Approval needed: Pay order 2')
  })

  it('delivers all that is still owed after an outage in which the gateway was killed', async () => {
    let isDown = true
    const accepted = []
    const receiver = await startReceiver({
      '/': (response, call) => {
        if (!isDown) accepted.push(call)
        // One request is left hanging, so that the gateway dies holding its lease.
        if (receiver.received.length > 1) response.writeHead(isDown ? 500 : 200).end()
      },
    })
    const port = await freePort()
    const test = await start({ agent: hook(receiver.origin), mail: mailChannel(port) })
    await test.node.stop()
    const child = spawn(process.execPath, [BIN, 'serve', '--config', test.file], {
      env: { ...process.env, ...ENV },
      stdio: 'ignore',
    })
    onTestFinished(() => void child.kill('SIGKILL'))
    await expect.poll(async () => (await test.get('omar', '/healthz')).status, { timeout: 60_000 }).toBe(200)

    const actions = [
      await test.propose('pay', { order: 1 }, { on_behalf_of: 'dana' }),
      await test.propose('pay', { order: 2 }),
    ]
    await expect.poll(async () => (await health(test)).channels[1].retrying).toBe(2)
    await test.decide('omar', actions[0], 'reject')
    await test.propose('pay', { order: 3 })
    child.kill('SIGKILL')
    await once(child, 'exit')

    isDown = false
    const mailbox = await startMailbox(port)
    test.ahead += MINUTE
    await test.serve()
    await delivered(test)
    expect(mailbox.subjects()).toEqual([
      'dana: Rejected: Pay order 1',
      'omar: Approval needed: Pay order 2',
      'omar: Approval needed: Pay order 3',
    ])
    const logged = (await test.entries())
      .filter(({ type }) => type.startsWith('action.'))
      .map(({ seq }) => seq)
    expect(logged).toHaveLength(4)
    expect(new Set(verified(accepted).map(({ data }) => data.seq))).toEqual(new Set(logged))
  }, 120_000)

  it('keeps no content and no secret in its tables', async () => {
    const mailbox = await startMailbox()
    const env = { ...ENV, SMTP_PASSWORD: 'the-wrong-password' }
    const config = {
      secrets: SECRETS,
      channels: { mail: mailChannel(mailbox.port) },
      tools: { pay: gated({ approvers: { person: 'dana' } }) },
    }
    const test = await startGateway(config, { on, env })
    const action = await test.propose('pay', { order: 'private-order' })
    await test.post('dana', `/v1/actions/${action.action_id}/pass-up`, { note: 'private-note' })
    await expect.poll(async () => (await health(test)).channels[0].retrying).toBe(2)
    const db = notifyDb(test.gateway.store.db)
    const stored = JSON.stringify(
      await Promise.all(
        ['outbox', 'routes', 'marks'].map((table) => db.selectFrom(table).selectAll().execute()),
      ),
    )
    expect(stored).toContain('Wrong password [secret:smtp]')
    expect(stored + test.log.join()).not.toMatch(/private-|the-wrong-password/)
  })
})

it.runIf(POSTGRES)('sends each notice and fires each step once on two nodes', async () => {
  const receiver = await startReceiver()
  const tools = { pay: gated({ escalate: [{ after: '1m', to: { role: 'support' } }] }) }
  const one = await startGateway(
    { secrets: SECRETS, channels: { agent: hook(receiver.origin) }, tools },
    { on: postgres, env: ENV },
  )
  const two = await one.sibling()
  onTestFinished(() => two.stop())
  await Promise.all(
    Array.from({ length: 120 }, (_, order) => [one, two][order % 2].propose('pay', { order })),
  )
  await delivered(one)
  one.ahead = two.ahead = 2 * MINUTE
  await expect.poll(() => receiver.received.length).toBeGreaterThanOrEqual(240)
  await delivered(one)
  const events = verified(receiver.received).map(({ type, data }) => `${type} ${data.action_id}`)
  expect([events.length, new Set(events).size]).toEqual([240, 240])
})
