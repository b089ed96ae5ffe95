import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { sql } from 'kysely'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { parseVerifierKey } from '../../src/audit/checkpoint.ts'
import { verifyRecord } from '../../src/audit/record.ts'
import { erase } from '../../src/gateway/audit/erase.ts'
import { exportAs } from '../../src/gateway/audit/export.ts'
import { findValue } from '../../src/gateway/audit/find.ts'
import { expireContent } from '../../src/gateway/audit/retention.ts'
import { noteDrillSource } from '../../src/store/oversight/drills.ts'
import { databases, sqlite } from '../support/databases.ts'
import { post, TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { download, fill, verify } from './evidence.ts'

const DAY = 86_400_000
const upstream = await startUpstream({
  '/echo': (response, { body }) => response.end(body),
  '/lost': (response) => response.writeHead(500).end(),
  '/find': (response) => response.end('{"name":"Zo\\u00eb Quist","id":1234567890123456789}'),
})
afterAll(upstream.stop)

const tools = {
  mail: post(`${upstream.origin}/echo`, 'before_call', { redact: ['iban'], expires_in: '100d' }),
  echo: post(`${upstream.origin}/echo`, 'none'),
  find: post(`${upstream.origin}/find`, 'none'),
  lost: post(`${upstream.origin}/lost`, 'none'),
  once: post(`${upstream.origin}/echo`, 'none', {
    limits: [{ name: 'once', max: 1, per: '30d', by: 'args.invoice', then: 'deny' }],
  }),
}

describe.each(databases)('on $name', (on) => {
  async function start(more = {}) {
    const gateway = await TestGateway.start({ tools, ...more }, { on })
    onTestFinished(() => gateway.stop())
    return gateway
  }

  /** Every row of every table; on SQLite, every byte on disk. */
  async function everythingIn(gateway) {
    const { db } = gateway.gateway.store
    const tables = (await db.introspection.getTables()).map(({ name }) =>
      sql`select * from ${sql.id(name)}`.execute(db),
    )
    return JSON.stringify(await Promise.all(tables), (_, value) => (typeof value === 'bigint' ? 0 : value))
  }

  /** Puts `word` in each place that takes an agent's or a person's text. */
  async function mention(gateway, word) {
    const run = `/v1/runs/run-${word.length}`
    await gateway.send('bot', 'PUT', run, { user_request: `${word} asks`, state: { word } })
    expect((await gateway.post('bot', `${run}/steps`, { type: 'note', text: word })).status).toBeLessThan(300)
    const context = { goal: word, evidence: [{ source: word, text: `${word} `.repeat(2000) }] }
    const action = await gateway.propose(
      'mail',
      { to: word, iban: `${word}-iban` },
      { context, run_id: `run-${word.length}` },
    )
    await gateway.decide('dana', action, 'edit', { arguments: { to: `${word}!` }, message: word })
    expect((await gateway.settled(action)).receipt.result.body).toEqual({ to: `${word}!` })
    await gateway.post('bot', `${run}/end`, { summary: word })
    return action
  }

  test('erasing leaves no trace of the content, spares the rest, and the log and the record verify', async () => {
    const gateway = await start()
    const action = await mention(gateway, 'forgetme')
    await mention(gateway, 'keepme')
    const before = await download(gateway)

    const erased = await gateway.cli(['erase', action.action_id, '--reason', 'Ticket 7'])
    expect(erased).toMatchObject({
      code: 0,
      stdout: 'Erased the content of 1 action, 1 run and 3 entries.\n',
    })
    const stored = await everythingIn(gateway)
    expect(stored).not.toContain('forgetme')
    expect(stored).toContain('keepme')
    expect(await gateway.read(action)).toMatchObject({
      status: 'executed',
      erased: true,
      arguments: {},
      receipt: { approved_by: ['dana'], result: null },
    })
    const after = await download(gateway)
    expect(verify(after, before.note).erased).toBe(3)
    const { text } = await gateway.get('audrey', `/v1/actions/${action.action_id}/record`)
    expect(verifyRecord(text, parseVerifierKey(after.key)).at(-1).facts).toMatchObject({
      cause: 'request',
      reason: 'Ticket 7',
    })

    await gateway.cli(['erase', action.action_id])
    expect((await download(gateway)).log).toBe(after.log)
  })

  test.runIf(on === sqlite)('the bytes leave the files too', async () => {
    const gateway = await start()
    const calls = Array.from({ length: 300 }, (_, index) => ({
      to: index % 3 ? 'keepme' : 'forgetme',
      pad: 'x'.repeat(index * 17),
    }))
    await Promise.all(calls.map((args) => gateway.propose('echo', args)))
    expect((await gateway.cli(['erase', '--value', 'forgetme', '--yes'])).stdout).toMatch(/100 actions/)
    const folder = dirname(gateway.config.database)
    const bytes = readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), 'latin1'))
      .join('')
    expect([bytes.includes('keepme'), bytes.includes('forgetme')]).toEqual([true, false])
  })

  test('a value is found whole, in any case, where it is asked for', async () => {
    const gateway = await start()
    const id = async (tool, args, more = {}) => (await gateway.propose(tool, args, more)).action_id
    const direct = await id('echo', { to: [{ email: 'Ann@Example.com' }] })
    const copied = await id('echo', { cc: 'ann@example.com' })
    const quoted = await id('echo', { body: 'Write to <ann@example.com>.' })
    await id('echo', { cc: 'joann@example.com' })
    const hidden = await id('mail', { iban: 'XX11' })
    const looked = await id('find', {})
    await gateway.send('bot', 'PUT', '/v1/runs/idle', { state: { user: 'ann@example.com' } })
    const find = (search) => findValue(gateway.gateway.store, search)

    expect((await find({ value: ' ann@example.com' })).actions).toEqual([direct, copied])
    expect((await find({ value: 'ann@example.com', argument: 'to' })).actions).toEqual([direct])
    expect(await find({ value: 'ann@example.com', anywhere: true })).toEqual({
      actions: [direct, copied, quoted],
      runs: [{ agent: 'bot', id: 'idle' }],
      entries: [],
    })
    expect((await find({ value: 'xx11' })).actions).toEqual([hidden])
    for (const value of ['ZOË QUIST', '1234567890123456789'])
      expect((await find({ value, anywhere: true })).actions).toEqual([looked])
    await expect(find({ value: ' ' })).rejects.toThrow(/empty/)

    const listed = await gateway.cli(['erase', '--value', 'ann@example.com'])
    expect(listed).toMatchObject({
      code: 1,
      stdout: `${direct}\n${copied}\n`,
      stderr: expect.stringContaining('--yes'),
    })
    expect((await download(gateway)).log).not.toContain('content.erased')
  })

  test('what a person must still decide or settle is kept, and an unknown id erases nothing', async () => {
    const gateway = await start()
    const [waiting, unknown, done] = await Promise.all(
      ['mail', 'lost', 'echo'].map((tool) => gateway.propose(tool, { to: 'x' })),
    )
    expect((await gateway.cli(['erase', done.action_id, 'act_0'])).stderr).toMatch(/no action "act_0"/)
    expect((await gateway.read(done)).erased).toBeUndefined()
    const { code, stderr } = await gateway.cli(['erase', '--value', 'x', '--yes'])
    expect(code).toBe(1)
    expect(stderr).toContain(`${waiting.action_id} is pending_approval`)
    expect(stderr).toContain(`${unknown.action_id} is outcome_unknown`)
    const views = await Promise.all([waiting, unknown, done].map((action) => gateway.read(action)))
    expect(views.map((view) => view.arguments)).toEqual([{ to: 'x' }, { to: 'x' }, {}])
  })

  test("a run's state outlasts its erased action only while another is open", async () => {
    const gateway = await start()
    await gateway.send('bot', 'PUT', '/v1/runs/r', { state: 'forgetme' })
    await gateway.propose('echo', { to: 'forgetme' }, { run_id: 'r' })
    const waiting = await gateway.propose('mail', {}, { run_id: 'r' })
    expect((await gateway.cli(['erase', '--value', 'forgetme', '--yes'])).stderr).toContain(
      'has an open action',
    )
    expect((await gateway.get('bot', '/v1/runs/r')).body.state).toBe('forgetme')
    await gateway.decide('dana', waiting, 'reject')
    expect((await gateway.cli(['erase', '--value', 'forgetme', '--yes'])).code).toBe(0)
    expect(await everythingIn(gateway)).not.toContain('forgetme')
  })

  test('a copy made for a drill goes with its source', async () => {
    const gateway = await start()
    const [source, copy] = await Promise.all([1, 2].map(() => gateway.propose('echo', { to: 'forgetme' })))
    const { store } = gateway.gateway

    await store.write(async (tx) => noteDrillSource(await tx.sql(), source.action_id, copy.action_id))
    await erase(store, { actions: [source.action_id], runs: [], entries: [] }, { cause: 'request' })
    expect(await everythingIn(gateway)).not.toContain('forgetme')
  })

  test('a drill that had to be kept goes with the next erasure, though no search finds it', async () => {
    const gateway = await start()
    const source = await gateway.propose('echo', { to: 'ann', note: 'forgetme' })
    const copy = await gateway.propose('mail', { to: 'anne', note: 'forgetme' })
    await gateway.gateway.store.write(async (tx) => {
      const real = await tx.getAction(copy.action_id)
      tx.putAction({ ...real, drill: { flaw: 'recipient', giveaway: 'The name.' } }, real)
      tx.log({ type: 'drill.started', actor: 'test', action_id: real.id })
      await noteDrillSource(await tx.sql(), source.action_id, real.id)
    })
    const command = ['erase', '--value', 'ann', '--yes']
    for (const _ of [1, 2])
      expect((await gateway.cli(command)).stderr).toContain(`${copy.action_id} is pending`)
    await gateway.decide('dana', copy, 'reject')
    expect((await gateway.cli(command)).code).toBe(0)
    expect(await everythingIn(gateway)).not.toContain('forgetme')
  })

  test('erasing lets nothing be sent twice', async () => {
    const gateway = await start()
    const action = await gateway.propose('once', { invoice: 7 }, {}, 'key')
    await erase(
      gateway.gateway.store,
      { actions: [action.action_id], runs: [], entries: [] },
      { cause: 'request' },
    )
    expect((await gateway.propose('once', { invoice: 7 }, {}, 'key')).action_id).toBe(action.action_id)
    expect((await gateway.propose('once', { invoice: 7 })).status).toBe('denied')
    expect(upstream.callsOf(action)).toHaveLength(1)
  })

  test('an export takes in the erasures that happen while it runs', async () => {
    const gateway = await start()
    await fill(gateway, 600)
    const action = await gateway.propose('echo', { to: 'x' })
    const { store } = gateway.gateway
    const pieces = exportAs(store, { format: 'jsonl' })
    let log = (await pieces.next()).value
    await erase(store, { actions: [action.action_id], runs: [], entries: [] }, { cause: 'request' })
    for await (const piece of pieces) log += piece
    expect(verify({ ...(await download(gateway)), log }).erased).toBe(2)
  })

  test('retention erases what is old and finished, counting from its last entry', async () => {
    const gateway = await start({ retention: '10d' })
    await mention(gateway, 'forgetme')
    await fill(gateway, 250, 'forgetme')
    const slow = await gateway.propose('mail', { to: 'decided-late' })
    await gateway.send('bot', 'PUT', '/v1/runs/long', { state: 'still-running' })
    await gateway.propose('mail', { to: 'still-waiting' }, { run_id: 'long' })
    gateway.ahead = 6 * DAY
    await gateway.decide('dana', slow, 'reject')
    gateway.ahead = 11 * DAY
    await expect.poll(() => everythingIn(gateway).then((all) => all.includes('forgetme'))).toBe(false)
    while (await expireContent(gateway.gateway));
    for (const kept of ['decided-late', 'still-waiting', 'still-running'])
      expect(await everythingIn(gateway)).toContain(kept)

    gateway.ahead = 17 * DAY
    await expect.poll(async () => (await gateway.read(slow)).erased).toBe(true)
    expect(verify(await download(gateway)).erased).toBe(3 + 250 + 1)
  })

  test('retention takes a younger drill with its source', async () => {
    const gateway = await start({ retention: '10d' })
    const source = await gateway.propose('echo', { to: 'forgetme' })
    gateway.ahead = 9 * DAY
    const copy = await gateway.propose('echo', { to: 'forgetme' })
    await gateway.gateway.store.write(async (tx) =>
      noteDrillSource(await tx.sql(), source.action_id, copy.action_id),
    )
    gateway.ahead = 11 * DAY
    await expect.poll(async () => (await gateway.read(source)).erased).toBe(true)
    expect(await everythingIn(gateway)).not.toContain('forgetme')
  })

  test('what an old run is given later is kept for the retention, and then erased', async () => {
    const gateway = await start({ retention: '10d' })
    const onDay = async (day) => {
      gateway.ahead = day * DAY
      while (await expireContent(gateway.gateway));
      return everythingIn(gateway)
    }
    for (const id of ['state', 'step', 'request']) await gateway.send('bot', 'PUT', `/v1/runs/${id}`, {})
    await onDay(11)
    await gateway.send('bot', 'PUT', '/v1/runs/state', { state: 'late-1' })
    await gateway.post('bot', '/v1/runs/step/steps', { type: 'note', text: 'late-2' })
    await gateway.send('bot', 'PUT', '/v1/runs/request', { user_request: 'late-3' })
    await onDay(11)
    expect((await onDay(20)).match(/late-\d/g)).toHaveLength(3)
    expect(await onDay(22)).not.toContain('late-')
  })

  test('what a run read from a server goes with the run, and is found by a value within its URI', async () => {
    const gateway = await start()
    const { store } = gateway.gateway
    const action = await gateway.propose('echo', {}, { run_id: 'r' })
    const read = (run_id, uri) =>
      store.write((tx) =>
        tx.log({ type: 'server.read', actor: 'bot', facts: { run_id }, content: { params: { uri } } }),
      )
    await read('r', 'crm://forgetme')
    await read('another', 'crm://people/ann%40example.com')
    await erase(store, { actions: [action.action_id], runs: [], entries: [] }, { cause: 'request' })
    expect(await everythingIn(gateway)).not.toContain('forgetme')
    expect((await findValue(store, { value: 'ann@example.com', anywhere: true })).entries).toHaveLength(1)
    expect(verify(await download(gateway)).erased).toBe(3)
  })

  test('without retention, content is kept for ever', async () => {
    const gateway = await start()
    await gateway.propose('echo', { to: 'keepme' })
    gateway.ahead = 9000 * DAY
    expect(await expireContent(gateway.gateway)).toBe(false)
  })
})
