import { randomUUID } from 'node:crypto'
import { copyFileSync } from 'node:fs'
import type { ServerResponse } from 'node:http'
import { join } from 'node:path'
import { sql } from 'kysely'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { setSwitch } from '../src/gateway/switches.ts'
import { type DatabaseKind, databases, POSTGRES, postgres, sqlite } from './support/databases.ts'
import { post, TestGateway } from './support/gateway.ts'
import { startUpstream } from './support/upstream.ts'

const unanswered: ServerResponse[] = []
const upstream = await startUpstream({ '/slow': (response) => unanswered.push(response) })
afterAll(upstream.stop)
const url = `${upstream.origin}/pay`
const fresh = (more = {}) => ({ order: randomUUID(), ...more })

async function start(on: DatabaseKind, more = {}) {
  const tools = {
    look: post(url, 'none'),
    pay: post(url, 'before_call'),
    two: post(url, 'before_call', { approvers: { role: 'finance', count: 2 } }),
    slow: post(`${upstream.origin}/slow`, 'none'),
    capped: post(url, 'none', { limits: [{ name: 'storm', max: 5, per: '1h', then: 'deny' }] }),
  }
  const gate = await TestGateway.start({ tools, ...more }, { on })
  onTestFinished(() => gate.stop())
  return gate
}

describe.each(databases)('$name', (on) => {
  test('the check before dispatch follows the policy of the moment', async () => {
    const gate = await start(on)
    const [stricter, redefined, denied] = [
      await gate.propose('pay', fresh()),
      await gate.propose('two', fresh()),
      await gate.propose('pay', fresh({ bad: true })),
    ]
    await gate.decide('omar', redefined)
    await gate.reload(({ tools }) => {
      tools.pay.rules = [
        { name: 'more', when: 'true', approval: 'before_call', approvers: { role: 'finance' } },
        { name: 'bad', when: 'has(args.bad)', approval: 'deny' },
      ]
      tools.two.http.url = `${upstream.origin}/elsewhere`
    })
    expect((await gate.decide('dana', stricter)).body.status).toBe('pending_approval')
    expect((await gate.decide('dana', denied)).body.status).toBe('denied')
    expect((await gate.decide('ines', redefined)).body.status).toBe('cancelled')
    expect([stricter, redefined, denied].flatMap(upstream.callsOf)).toEqual([])
    await gate.decide('ines', stricter)
    expect((await gate.settled(stricter)).receipt?.approved_by).toEqual(['dana', 'ines'])
  })

  test('a failed reload keeps the old policy, and a leaver’s token and vote die with their entry', async () => {
    const gate = await start(on)
    const action = await gate.propose('two', fresh())
    await gate.decide('ines', action)
    await expect(
      gate.reload(({ tools }) => Object.assign(tools.look, { approval: 'nonee' })),
    ).rejects.toThrow(/nonee/)
    expect((await gate.propose('look')).status).toBe('executed')
    await gate.reload(({ tools, people }) => {
      tools.look.approval = 'none'
      people.dana.roles.push('finance')
      delete people.ines
    })
    expect((await gate.get('ines', '/v1/actions')).status).toBe(401)
    expect((await gate.decide('omar', action)).body.status).toBe('pending_approval')
  })

  test('a pause denies new calls and holds approved ones until it is lifted', async () => {
    const gate = await start(on)
    const action = await gate.propose('pay', fresh())
    const pause = { kind: 'pause_all', target: '', by: 'omar' } as const
    await setSwitch(gate.gateway, pause, true)
    expect([(await gate.propose('look')).status, (await gate.decide('dana', action)).body.status]).toEqual([
      'denied',
      'approved',
    ])
    await gate.restart()
    expect(upstream.callsOf(action)).toEqual([])
    await setSwitch(gate.gateway, pause, false)
    expect([(await gate.settled(action)).status, upstream.callsOf(action).length]).toEqual(['executed', 1])
  })

  test('an agent may keep only so many calls waiting', async () => {
    const gate = await start(on, { limits: { waiting_per_agent: 2 } })
    const [first] = [await gate.propose('pay', fresh()), await gate.propose('pay', fresh())]
    const another = () => gate.post('bot', '/v1/actions', { tool: 'pay', arguments: fresh() })
    expect((await another()).body.code).toBe('too_many')
    await gate.decide('dana', first, 'reject')
    expect((await another()).status).toBe(202)
  })

  test('a drain ends waits, and finishes and records the call under way', async () => {
    const gate = await start(on)
    const waiting = gate.read(await gate.propose('pay', fresh()), 50)
    const calling = gate.propose('slow', fresh())
    await expect.poll(() => unanswered.length).toBe(1)
    const stopping = gate.node.stop()
    expect((await waiting).status).toBe('pending_approval')
    unanswered.pop()?.end('{}')
    const action = await calling
    await stopping
    await gate.serve()
    expect([action.status, (await gate.read(action)).status]).toEqual(['executed', 'executed'])
  })

  test('after a restore, what was open in the backup is not sent a second time', async () => {
    const gate = await start(on)
    const [done, args] = [await gate.propose('look', fresh()), fresh()]
    const action = await gate.propose('pay', args)
    const backup = join(gate.folder, 'backup')
    expect(await gate.cli(['backup', backup])).toMatchObject({ code: 0 })
    await gate.decide('dana', action)
    await gate.settled(action)
    expect((await gate.cli(['audit', 'checkpoint'])).code).toBe(0)
    expect((await gate.cli(['restore', backup])).code, 'it overwrites nothing').toBe(1)

    const empty = await on.create()
    onTestFinished(empty.drop)
    await gate.node.stop()
    await gate.reload((config) => Object.assign(config, { database: empty.location })).catch(() => {})
    expect(await gate.cli(['restore', backup])).toMatchObject({ code: 0 })
    await gate.serve()
    expect((await gate.decide('dana', action)).body.code).toBe('not_pending')
    expect([(await gate.read(action)).status, (await gate.read(done)).status]).toEqual([
      'outcome_unknown',
      'executed',
    ])
    expect((await gate.propose('pay', args, {}, randomUUID())).reasons.map(({ kind }) => kind)).toContain(
      'unknown_outcome',
    )
    expect(upstream.callsOf(action)).toHaveLength(1)
    expect((await gate.cli(['audit', 'checkpoint'])).code).toBe(0)
    await gate.node.stop()
  })
})

test('a backup that is simply copied into place is known for what it is', async () => {
  const gate = await start(sqlite)
  const action = await gate.propose('pay', fresh())
  await gate.cli(['backup', join(gate.folder, 'backup')])
  await gate.node.stop()
  copyFileSync(join(gate.folder, 'backup'), gate.config.database)
  await gate.serve()
  expect((await gate.read(action)).status).toBe('outcome_unknown')
})

test('a second gateway on one SQLite file is refused', async () => {
  const gate = await start(sqlite)
  expect(await gate.cli(['serve'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Another gateway is serving/),
  })
})

test('while the database is full nothing is sent, and the gateway recovers by itself', async () => {
  const gate = await start(sqlite)
  const limitPages = (pages: number) =>
    gate.gateway.store.write(async (tx) =>
      sql.raw(`pragma max_page_count = ${pages}`).execute(await tx.sql()),
    )
  const action = await gate.propose('pay', fresh())
  const sent = upstream.received.length
  await limitPages(1)
  const text = 'x'.repeat(19_000)
  const replies = await Promise.all([
    gate.post('bot', '/v1/actions', { tool: 'look', arguments: { text } }),
    gate.decide('dana', action, 'approve', { message: text }),
  ])
  expect([...replies.map(({ body }) => body.code), upstream.received.length]).toEqual([
    'unavailable',
    'unavailable',
    sent,
  ])
  await limitPages(1_000_000)
  await gate.decide('dana', action)
  expect((await gate.settled(action)).status).toBe('executed')
})

describe.runIf(POSTGRES)('several nodes', () => {
  async function pair() {
    const first = await start(postgres)
    const second = await first.sibling()
    onTestFinished(() => second.stop())
    return [first, second] as const
  }

  test('a decision on one wakes a waiter on the other, and racing ones make one call', async () => {
    const nodes = await pair()
    for (let round = 0; round < 10; round++) {
      const args = fresh()
      const [action, twin] = await Promise.all([nodes[0].propose('pay', args), nodes[1].propose('pay', args)])
      const waiting = nodes[1].settled(action)
      await Promise.all(nodes.slice(0, 1 + (round % 2)).map((node) => node.decide('dana', action)))
      expect([twin.action_id, (await waiting).status, upstream.callsOf(action).length]).toEqual([
        action.action_id,
        'executed',
        1,
      ])
    }
  })

  test('limits and the end of a run hold across them', async () => {
    const nodes = await pair()
    const calls = await Promise.all(
      nodes.flatMap((node) => Array.from({ length: 10 }, () => node.propose('capped', fresh()))),
    )
    expect(calls.flatMap(upstream.callsOf)).toHaveLength(5)
    const action = await nodes[0].propose('pay', fresh(), { run_id: 'r' })
    await nodes[1].post('bot', '/v1/runs/r/end')
    expect((await nodes[0].decide('dana', action)).body.code).toBe('not_pending')
  })

  test('one that holds another policy is unready until it reloads', async () => {
    const [first, second] = await pair()
    const tighten = ({ tools }: { tools: { look: object } }) =>
      Object.assign(tools.look, { approval: 'deny' })
    await first.reload(tighten)
    expect((await second.send(undefined, 'GET', '/healthz')).status).toBe(503)
    expect((await second.post('bot', '/v1/actions', { tool: 'look', arguments: {} })).body.code).toBe(
      'unavailable',
    )
    await second.reload(tighten)
    expect((await second.propose('look')).status).toBe('denied')
  })

  test('an answer that comes while the connections are cut is recorded afterwards', async () => {
    const gate = await start(postgres)
    const action = (await gate.post('bot', '/v1/actions?wait=0', { tool: 'slow', arguments: {} })).body
    await expect.poll(() => unanswered.length).toBe(1)
    await sql`select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database()`
      .execute(gate.gateway.store.db)
      .catch(() => {})
    unanswered.pop()?.end('{}')
    await expect
      .poll(async () => (await gate.get('bot', `/v1/actions/${action.action_id}`)).body.status)
      .toBe('executed')
  })
})
