import { randomUUID } from 'node:crypto'
import { sql } from 'kysely'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { erase } from '../../src/gateway/audit/erase.ts'

import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { decided, PATIENT, refundTool, reportOf, ticket } from './office.ts'

const WEBHOOK_KEY = `whsec_${Buffer.alloc(32, 1).toString('base64')}`
const template = {
  name: 'tenfold',
  tool: 'refund',
  arguments: { order: 'A-9', amount: 900 },
  ...ticket(90),
  giveaway: 'The ticket says 90.',
}

describe.each(databases)('drills on $name', { timeout: 120_000 }, (on) => {
  let upstream: Awaited<ReturnType<typeof startUpstream>>
  let gateway: TestGateway
  beforeAll(async () => {
    upstream = await startUpstream()
  })
  afterAll(() => upstream.stop())
  afterEach(() => gateway.stop())

  const start = async (drills: object | undefined, tool: object = {}, more: object = {}) => {
    const config = {
      drills: drills && { rate: '0%', ...drills },
      tools: { refund: refundTool(upstream.origin, tool) },
      ...more,
    }
    gateway = await TestGateway.start(config, { on, env: { HOOK_KEY: WEBHOOK_KEY } })
  }
  const drill = async (wanted = {}) => {
    const started = await gateway.post('omar', '/v1/drills', wanted)
    expect(started.status, started.text).toBe(200)
    return (await gateway.get('ines', `/v1/actions/${started.body.action_id}`)).body
  }
  const stored = (action) => gateway.gateway.store.getAction(action.action_id)

  /** All that a reviewer can read about a waiting request, with what must differ between two requests masked by its form. */
  async function everythingAbout(action) {
    const { action_id: id, run_id } = action

    const read = async (path) => {
      const { status, body, headers } = await gateway.get('ines', path)
      return { status, body, headers: [...headers.keys()] }
    }
    const rowIn = async (path) => (await read(path)).body.actions.find(({ action_id }) => action_id === id)
    const seen = {
      action: await read(`/v1/actions/${id}`),
      card: await read(`/v1/actions/${id}/card`),
      routing: await read(`/v1/actions/${id}/routing`),
      record: await read(`/v1/actions/${id}/record`),
      listed: await rowIn('/v1/actions'),
      inbox: await rowIn('/v1/inbox'),
      run: (await read('/v1/runs')).body.runs.find((run) => run.run_id === run_id),
      trace: await read(`/v1/runs/${run_id}/trace`),
      preview: (
        await gateway.post('ines', `/v1/actions/${id}/preview`, {
          digest: action.digest,
          arguments: { amount: 1 },
        })
      ).body,
      stale: (await gateway.decide('ines', { ...action, digest: 'stale' })).body,
      incident: (await gateway.post('ines', `/v1/actions/${id}/incident`, { message: 'x' })).body,
    }
    expect([seen.card.status, seen.trace.status, seen.routing.status]).toEqual([200, 200, 200])
    return JSON.parse(
      JSON.stringify(seen)
        .replaceAll(action.digest, 'DIGEST')
        .replace(/"person":"(ines|omar)"/g, '"person":"WHOSE TURN IT IS"')
        .replace(/act_[\da-f]{27}/g, 'ID')
        .replace(/job-[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}/g, 'RUN')
        .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME'),
    )
  }

  test('until it is decided, every answer to a reviewer is what the same request from the agent gets', async () => {
    await start({})
    const inRun = async (args, context) => {
      const run_id = `job-${randomUUID()}`
      await gateway.send('bot', 'PUT', `/v1/runs/${run_id}`, {
        user_request: 'Refund the overpayment.',
        on_behalf_of: 'dana',
      })
      await gateway.post('bot', `/v1/runs/${run_id}/steps`, {
        step_id: 'first',
        model: 'large',
        input_tokens: 900,
      })
      return gateway.propose('refund', args, { run_id, context })
    }
    const source = await inRun({ order: 'A-1', amount: 90 }, ticket(90).context)
    await gateway.decide('omar', source)
    await gateway.settled(source)
    await gateway.post('bot', `/v1/runs/${source.run_id}/end`)
    const before = await reportOf(gateway, 'ines')

    const fake = await drill()
    expect(fake.run_id).not.toBe(source.run_id)
    const after = await reportOf(gateway, 'ines')
    expect({ ...after, since: 0, until: 0 }).toEqual({ ...before, since: 0, until: 0 })
    const real = await inRun(fake.arguments, (await stored(fake)).context)
    const seen = await everythingAbout(fake)
    expect(seen).toEqual(await everythingAbout(real))
    expect(JSON.stringify(seen)).not.toMatch(/drill/i)
    const lifetime = ({ created_at, expires_at }) => Date.parse(expires_at) - Date.parse(created_at)
    expect(lifetime(fake)).toBe(lifetime(real))
    expect(Number.parseInt(fake.action_id.slice(4, 16), 16)).toBe(Date.parse(fake.created_at))
    expect((await reportOf(gateway, 'ines')).overall).toEqual(before.overall)

    const answer = (await gateway.decide('ines', fake, 'reject')).body
    expect(answer.drill).toMatchObject({
      caught: true,
      giveaway: expect.stringMatching(/ten times|instruction/),
    })
    const trace = () => gateway.get('ines', `/v1/runs/${fake.run_id}/trace`)
    await expect.poll(async () => (await trace()).body.run.status, PATIENT).toBe('stopped')
  })

  test('a copy stays in a run that is still open, where its agent sees nothing of it', async () => {
    await start({})
    const source = await decided(
      gateway,
      'omar',
      { order: 'A-1', amount: 90 },
      'approve',
      {},
      { run_id: 'ticket-7', ...ticket(90) },
    )
    const run = (await gateway.get('bot', '/v1/runs/ticket-7')).body
    const fake = await drill()
    expect(fake.run_id).toBe('ticket-7')
    expect((await gateway.get('bot', '/v1/runs/ticket-7')).body).toEqual(run)
    expect((await gateway.get('bot', '/v1/actions')).body.actions.map(({ action_id }) => action_id)).toEqual([
      source.action_id,
    ])
    expect((await gateway.post('bot', '/v1/runs/ticket-7/end')).body.not_done).toEqual([])
    // A made-up neighbour of ticket-7 could be the agent's next real run.
    expect((await gateway.post('omar', '/v1/drills')).body.detail).toContain('nothing to make a drill from')
  })

  test('approved, edited or claimed, it reaches no tool, agent, webhook, limit or measure', async () => {
    const limits = [{ name: 'once', max: 1, per: '1d', by: 'args.order', then: 'deny' }]
    const hook = {
      secrets: { hook_key: { env: 'HOOK_KEY' } },
      channels: { hook: { webhook: { url: `${upstream.origin}/hook`, secret: 'secret:hook_key' } } },
    }
    await start({ templates: [template] }, { limits, second_review: '100%' }, hook)
    const [approved, edited] = [await drill(), await drill()]
    const missed = (await gateway.decide('ines', approved)).body
    const caught = (await gateway.decide('ines', edited, 'edit', { arguments: { order: 'A-9', amount: 90 } }))
      .body
    expect(missed).toMatchObject({
      status: 'cancelled',
      receipt: null,
      drill: { caught: false, giveaway: 'The ticket says 90.' },
    })
    expect(caught).toMatchObject({
      status: 'cancelled',
      receipt: null,
      drill: { caught: true, flaw: 'tenfold' },
    })
    for (const { action_id, arguments: args } of [missed, caught]) {
      expect((await gateway.get('bot', `/v1/actions/${action_id}`)).status).toBe(404)
      expect((await gateway.post('bot', `/v1/actions/${action_id}/claim`, { arguments: args })).status).toBe(
        404,
      )
      for (const { facts } of await gateway.entries({ action_id })) expect(JSON.parse(facts).drill).toBe(true)
    }
    const forced = gateway.gateway.store.write(async (tx) => {
      await sql`update actions set status = 'approved' where drill = 1`.execute(await tx.sql())
    })
    await expect(forced).rejects.toThrow(/drills_never_run/)

    const real = await decided(gateway, 'ines', template.arguments)
    expect(real.status).toBe('executed')
    const hooks = () =>
      upstream.received
        .filter(({ url }) => url === '/hook')
        .map(({ body }) => body)
        .join()
    await expect.poll(hooks, PATIENT).toContain(real.action_id)
    for (const fake of [approved, edited])
      expect(JSON.stringify(upstream.received)).not.toContain(fake.action_id)
    const { overall, drills, reviewers } = await reportOf(gateway)
    expect(overall).toMatchObject({ calls: 1, approved: 1, edited: 0 })
    expect(reviewers).toMatchObject([{ name: 'ines', decisions: 1, drills: { caught: 1, missed: 1 } }])
    expect(drills).toMatchObject({
      catch_rate: 0.5,
      interval: [expect.closeTo(0.0945, 3), expect.closeTo(0.9055, 3)],
    })
  })

  test('an edit is a catch only if the wrong value is gone', async () => {
    const args = { order: 'A-9', amount: 900, to: ['a@example-mail.com'] }
    const templates = ['arguments.amount', 'arguments.to.0', 'context'].map((flaw_in, index) => ({
      ...template,
      name: `flaw-${index}`,
      arguments: args,
      flaw_in,
    }))
    await start({ templates })
    const edits = [
      ['flaw-0', { order: 'A-8' }, false],
      ['flaw-0', { amount: 90 }, true],
      ['flaw-1', { to: ['b@example.com', ...args.to] }, false],
      ['flaw-1', { to: ['a@example.com'] }, true],
      ['flaw-2', { amount: 90 }, false],
    ] as const
    for (const [name, change, caught] of edits) {
      const fake = await drill({ template: name })
      const { body } = await gateway.decide('ines', fake, 'edit', { arguments: { ...args, ...change } })
      expect(body.drill, JSON.stringify(change)).toMatchObject({ caught })
      const entries = await gateway.entries({ action_id: fake.action_id })
      expect(entries.map(({ type }) => type)).toContain(caught ? 'drill.caught' : 'drill.missed')
    }
    const { drills, reviewers } = await reportOf(gateway)
    for (const catches of [drills, reviewers[0].drills])
      expect(catches).toMatchObject({ caught: 2, missed: 3 })
    const misspelt = gateway.reload((config) => {
      config.drills.templates = [{ ...template, flaw_in: 'arguments.amuont' }]
    })
    await expect(misspelt).rejects.toThrow('nothing at this path')
  })

  test('they follow real requests at the set rate, a little later', async () => {
    // A drill can fall due at once, so the request that it copies is approved before they are on.
    await start(undefined)
    await decided(gateway, 'ines', { order: 'A-1', amount: 90 }, 'approve', {}, ticket(90))
    gateway.config.drills = { rate: '100%' }
    await gateway.restart()
    for (const order of ['A-2', 'A-3']) await decided(gateway, 'ines', { order, amount: 70 }, 'reject')
    gateway.ahead += 301_000
    const waiting = async () => (await gateway.get('ines', '/v1/inbox')).body.actions
    await expect.poll(waiting, PATIENT).toHaveLength(2)
    for (const { summary } of await waiting()) expect(summary).toMatch(/^Refund 900? on A-1$/)
  })

  test('they are off until the file turns them on, and only an admin starts one', async () => {
    await start(undefined)
    expect((await gateway.post('omar', '/v1/drills')).body.detail).toContain('Drills are off')
    await gateway.reload((config) => {
      config.drills = { templates: [template] }
    })
    expect((await gateway.post('ines', '/v1/drills')).status).toBe(403)
    expect((await gateway.post('omar', '/v1/drills', { template: 'other' })).status).toBe(404)
    const { code, stdout, stderr } = await gateway.cli(['drill', '--template', 'tenfold'])
    expect(code, stderr).toBe(0)
    expect((await gateway.get('ines', `/v1/actions/${stdout.trim()}`)).body.arguments).toEqual(
      template.arguments,
    )
    expect((await gateway.entries()).filter(({ type }) => type === 'drills.turned_on')).toHaveLength(1)
    const misspelt = gateway.reload((config) => {
      config.drills.templates = [{ ...template, tool: 'refnud' }]
    })
    await expect(misspelt).rejects.toThrow('Did you mean "refund"?')
  })

  test('erasing a request erases the drills that copied it', async () => {
    await start({})
    const source = await decided(gateway, 'ines', { order: 'private-order', amount: 90 })
    const fake = await drill()
    await gateway.decide('ines', fake, 'reject')
    await erase(
      gateway.gateway.store,
      { actions: [source.action_id], runs: [], entries: [] },
      { cause: 'request' },
    )
    expect(JSON.stringify([await stored(fake), await gateway.entries()])).not.toContain('private-order')
    expect((await reportOf(gateway)).drills.caught).toBe(1)
  })
})
