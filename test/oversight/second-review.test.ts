import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { secondReviewsSchema } from '../../src/contract/oversight.ts'
import { databases } from '../support/databases.ts'
import { TEAM, TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { decided, PATIENT, refundTool, reportOf, ticket } from './office.ts'

describe.each(databases)('second review on $name', { timeout: 120_000 }, (on) => {
  let upstream: Awaited<ReturnType<typeof startUpstream>>
  let gateway: TestGateway
  beforeAll(async () => {
    upstream = await startUpstream()
  })
  afterAll(() => upstream.stop())
  afterEach(() => gateway.stop())

  const start = async (tool: object = { second_review: '100%' }, more: object = {}) => {
    const people = { ...TEAM.people, yuki: { roles: ['finance'] } }
    const rules = [{ name: 'large', when: 'args.amount > 500', approval: 'before_call' }]
    gateway = await TestGateway.start(
      { people, tools: { refund: refundTool(upstream.origin, { rules, ...tool }) }, ...more },
      { on },
    )
  }
  const owed = async (who = 'ines') => (await gateway.get(who, '/v1/second-reviews')).body
  const next = async () => {
    await expect.poll(async () => (await owed()).count, PATIENT).toBe(1)
    return secondReviewsSchema.parse(await owed()).second_reviews[0]
  }

  test('another qualified person gets it, and no route shows them the first reviewer or their note', async () => {
    await start()
    const edit = { arguments: { order: 'A-1', amount: 90 }, message: 'A private note.' }
    const action = await decided(gateway, 'yuki', { order: 'A-1', amount: 900 }, 'edit', edit, {
      run_id: 'r',
      ...ticket(90),
    })
    await decided(gateway, 'omar', { order: 'A-2', amount: 5 }, 'reject', {}, { run_id: 'r' })
    const review = await next()
    expect(review).toMatchObject({
      summary: 'Refund 90 on A-1',
      context: { evidence: [{ source: 'ticket' }] },
    })
    expect(JSON.stringify(review)).not.toMatch(/edit|act_/)
    // A random id or a time can hold any three digits.
    expect(JSON.stringify({ ...review, id: '', due_at: '' })).not.toContain('900')
    for (const who of ['yuki', 'omar', 'dana']) expect((await owed(who)).count).toBe(0)

    const { paths } = (await gateway.get('ines', '/openapi.json')).body
    // Two of them list everyone, whoever decided.
    const readable = Object.keys(paths).filter(
      (path) => paths[path].get && !/^.v1.(events|switches|away)$/.test(path),
    )
    const filled = readable.map((path) =>
      path.replace('runs/{id}', 'runs/r').replace(/\{\w+\}/g, action.action_id),
    )
    const extra = ['/v1/actions?approver=yuki', '/v1/inbox?scope=all', '/v1/runs/r?agent=bot']
    expect(filled.length).toBeGreaterThan(15)
    for (const path of [...filled, ...extra]) {
      const { text } = await gateway.get('ines', path)
      expect(text, path).not.toMatch(new RegExp(`private note|"yuki"|yuki (said|edited)|${action.action_id}`))
    }
    const stream = await fetch(`${gateway.url}/v1/events?after=0`, {
      headers: { authorization: `Bearer ${gateway.tokens.ines}` },
    })
    let events = ''
    for await (const chunk of stream.body) {
      events += Buffer.from(chunk)
      if (events.includes('action.rejected')) break
    }
    expect(events).not.toContain(action.action_id)

    const answer = (who) =>
      gateway.post(who, `/v1/second-reviews/${review.id}`, { verdict: 'disagree', message: 'No proof.' })
    expect((await answer('omar')).status).toBe(404)
    expect((await answer('ines')).body).toEqual({ action_id: action.action_id })
    expect((await answer('ines')).status).toBe(404)
    expect((await gateway.get('ines', `/v1/actions/${action.action_id}`)).text).toContain('A private note.')
    const { tools, rules } = await reportOf(gateway, 'dana')
    const disagreement = { second_reviews: { answered: 1, disagreed: 1, disagreement_rate: 1 } }
    expect(tools).toMatchObject([disagreement])
    expect(rules.find(({ name }) => name === 'refund rule:large')).toMatchObject({
      edited: 1,
      ...disagreement,
    })
    expect(upstream.callsOf(action)).toHaveLength(1)
  })

  test('only calls approved after it was turned on are drawn, and an unanswered one lapses', async () => {
    await start({})
    await decided(gateway, 'yuki', { order: 'A-1', amount: 1 })
    gateway.config.second_review = '100%'
    await gateway.restart()
    const action = await decided(gateway, 'yuki', { order: 'A-2', amount: 2 })
    expect((await next()).summary).toBe('Refund 2 on A-2')
    gateway.ahead += 8 * 86_400_000
    await gateway.restart()
    await expect
      .poll(async () => (await gateway.get('ines', `/v1/actions/${action.action_id}`)).status, PATIENT)
      .toBe(200)
    expect((await gateway.entries(action)).at(-1).type).toBe('second_review.lapsed')
    expect((await owed()).count).toBe(0)
  })
})
