import { describe, expect, it } from 'vitest'
import { readMark } from '../../src/store/marks.ts'
import { notifyDb } from '../../src/store/notify/tables.ts'
import { databases } from '../support/databases.ts'
import type { TestGateway } from '../support/gateway.ts'
import { delivered, gated, MINUTE, planned, startGateway, startWithMail } from './support.ts'

const person = (name: string, roles: string[], manager?: string) => ({
  [name]: { email: `${name}@example.com`, roles, manager },
})
const people = {
  ...person('dana', ['support'], 'omar'),
  ...person('sam', ['support'], 'lena'),
  ...person('tess', ['support']),
  ...person('lena', [], 'omar'),
  ...person('omar', ['finance', 'admin']),
  ...person('ines', ['finance']),
}
const support = (more: object = {}) => gated({ approvers: { role: 'support' }, ...more })
const STEPS = [
  { after: '3m', to: { manager_of: 'approver' } },
  { after: '6m', to: { role: 'finance' } },
]

type Named = { action_id: string }
const routing = async (test: TestGateway, { action_id }: Named, who = 'omar') =>
  (await test.get(who, `/v1/actions/${action_id}/routing`)).body
const assigned = async (test: TestGateway, action: Named) =>
  (await routing(test, action)).assigned.map((one: { person: string }) => one.person)
const passUp = (test: TestGateway, who: string, { action_id }: Named, note = 'Above my limit.') =>
  test.post(who, `/v1/actions/${action_id}/pass-up`, { note })

describe.each(databases)('routing on $name', (on) => {
  it('assigns in rotation, never to the requester, and lets anyone eligible decide', async () => {
    const test = await startGateway({ people, tools: { pay: support() } }, { on })
    const actions = []
    for (let order = 0; order < 4; order++)
      actions.push(await test.propose('pay', { order }, { on_behalf_of: 'dana' }))
    const mine = (await test.get('sam', '/v1/assignments')).body.action_ids
    expect(mine).toEqual([actions[0].action_id, actions[2].action_id])
    expect(await assigned(test, actions[1])).toEqual(['tess'])
    expect((await test.decide('tess', actions[0])).body.status).toBe('approved')
    expect(await assigned(test, actions[0])).toEqual([])
    expect((await test.get('ines', `/v1/actions/${actions[1].action_id}/routing`)).status).toBe(404)
    expect((await test.get('bot', '/v1/assignments')).status).toBe(403)
  })

  it('neither reads the log nor writes a row until someone looks, when nothing is configured', async () => {
    const test = await startGateway(
      { people, tools: { pay: support({ approvers: { role: 'support', count: 2 } }) } },
      { on },
    )
    const action = await test.propose('pay', { order: 1 })
    await test.read(action, 1)
    const { db } = test.gateway.store
    expect(await readMark(db, 'cursor:notify')).toBeUndefined()
    expect(await notifyDb(db).selectFrom('routes').selectAll().execute()).toEqual([])
    expect(await assigned(test, action)).toEqual(['dana', 'sam'])
    await test.decide('tess', action)
    expect(await assigned(test, action)).toEqual(['dana'])
    test.ahead += 16 * MINUTE
    await expect.poll(() => notifyDb(db).selectFrom('routes').selectAll().execute()).toEqual([])
  })

  it("gives an absent person's work to a delegate who qualifies, and to the others if not", async () => {
    const { test, mailbox } = await startWithMail({ people, tools: { pay: support() } }, { on })
    const first = await test.propose('pay', { order: 1 })
    await delivered(test)
    await test.send('dana', 'PUT', '/v1/away', { delegate: 'ines' })
    expect((await routing(test, first)).assigned).toEqual([{ person: 'sam', standing_in_for: null }])
    expect((await test.decide('ines', first)).status).toBe(404)

    const until = new Date(Date.now() + 5 * MINUTE).toISOString()
    expect((await test.send('tess', 'PUT', '/v1/away', { delegate: 'sam', until })).body.away).toEqual({
      delegate: 'sam',
      until,
    })
    const second = await test.propose('pay', { order: 2 })
    expect((await routing(test, second)).assigned).toEqual([{ person: 'sam', standing_in_for: 'tess' }])
    expect((await test.get('sam', '/v1/away')).body.standing_in_for).toEqual(['tess'])
    await delivered(test)
    expect(mailbox.subjects()).toEqual([
      'dana: Approval needed: Pay order 1',
      'sam: Approval needed: Pay order 1',
      'sam: Approval needed: Pay order 2',
    ])

    await test.send('sam', 'PUT', '/v1/away', {})
    expect(await assigned(test, second)).toEqual([])
    test.ahead += 6 * MINUTE
    await expect.poll(() => mailbox.to('tess').length).toBe(2)
    expect((await test.send('dana', 'DELETE', '/v1/away')).body.away).toBeNull()
  })

  it('refuses an absence that makes no sense', async () => {
    const test = await startGateway({ people }, { on })
    for (const body of [
      { delegate: 'dana' },
      { delegate: 'bot' },
      { until: '2020-01-01T00:00:00Z' },
      { until: 'soon' },
    ]) {
      expect((await test.send('dana', 'PUT', '/v1/away', body)).body.code).toBe('invalid_request')
    }
  })

  it('moves work on from someone at the cap or without the role, and approves nothing for it', async () => {
    const test = await startGateway(
      { people, routing: { max_per_sitting: 1 }, tools: { pay: support() } },
      { on },
    )
    const actions = []
    for (let order = 0; order < 3; order++) actions.push(await test.propose('pay', { order }))
    await planned(test)
    expect(await assigned(test, actions[0])).toEqual(['dana'])
    await test.decide('dana', actions[1])
    await expect.poll(() => assigned(test, actions[0])).toEqual(['sam'])
    await test.reload((config) => {
      config.people = { ...people, ...person('sam', []) }
    })
    await expect.poll(() => assigned(test, actions[0])).toEqual(['tess'])
    await test.decide('tess', actions[2])
    await expect.poll(() => assigned(test, actions[0])).toEqual([])
    expect((await test.read(actions[0])).status).toBe('pending_approval')
  })

  it('escalates step by step across a restart, with the same count and expiry, and reminds once', async () => {
    const tools = { pay: support({ approvers: [{ person: 'sam' }, { person: 'tess' }], escalate: STEPS }) }
    const { test, mailbox } = await startWithMail({ people, tools }, { on })
    const action = await test.propose('pay', { order: 1 })
    await delivered(test)
    expect((await test.decide('lena', action)).status).toBe(404)

    await test.node.stop()
    test.ahead += 4 * MINUTE
    await test.serve()
    await delivered(test)
    expect(mailbox.to('lena').map(({ subject }) => subject)).toEqual(['Escalated: Pay order 1'])
    expect((await test.decide('ines', action)).status).toBe(404)
    expect((await test.decide('lena', action)).body).toMatchObject({
      status: 'pending_approval',
      expires_at: action.expires_at,
    })

    for (const minutes of [3, 4, 2]) {
      test.ahead += minutes * MINUTE
      await delivered(test)
    }
    const reminded = mailbox.subjects().filter((subject) => subject.includes('Expires soon'))
    expect(reminded.map((subject) => subject.split(':')[0])).toEqual(['ines', 'omar', 'sam', 'tess'])
    expect((await routing(test, action)).escalations).toMatchObject([
      { by: null, to: ['lena'], may_decide: true },
      { by: null, to: ['role finance'], may_decide: true },
    ])
    expect((await test.decide('ines', action)).body.status).toBe('approved')
  })

  it('never lets an escalation give the requester a vote', async () => {
    const test = await startGateway({ people, tools: { pay: support({ escalate: STEPS }) } }, { on })
    const action = await test.propose('pay', { order: 1 }, { on_behalf_of: 'omar' })
    test.ahead += 7 * MINUTE
    await expect.poll(async () => (await routing(test, action)).escalations.length).toBe(2)
    expect((await test.decide('omar', action)).status).toBe(403)
  })

  it('passes up by the next step, with the note, once for each person', async () => {
    const { test, mailbox } = await startWithMail(
      { people, tools: { pay: support({ escalate: STEPS }) } },
      { on },
    )
    const action = await test.propose('pay', { order: 1 })
    expect((await routing(test, action, 'sam')).pass_up).toEqual({ to: ['lena'], may_decide: true })
    await test.send('dana', 'PUT', '/v1/away', {})
    expect(await assigned(test, action)).toEqual(['sam'])
    const { body } = await passUp(test, 'sam', action)
    expect(body).toMatchObject({
      assigned: [{ person: 'lena' }],
      escalations: [{ by: 'sam', note: 'Above my limit.' }],
      pass_up: null,
    })
    expect((await passUp(test, 'sam', action)).status).toBe(400)
    expect((await passUp(test, 'omar', action)).status).toBe(403)
    await delivered(test)
    expect(mailbox.to('lena').map(({ text }) => text)).toEqual([
      expect.stringContaining('sam passed it up: Above my limit.'),
    ])
    expect((await test.decide('lena', action)).body.status).toBe('approved')
    expect((await passUp(test, 'tess', action)).body.code).toBe('not_pending')
  })

  it('tells the manager, who gains no vote, when there is no step to fire', async () => {
    const { test, mailbox } = await startWithMail({ people, tools: { pay: support() } }, { on })
    const action = await test.propose('pay', { order: 1 })
    expect((await passUp(test, 'tess', action)).body.detail).toContain('nobody to pass this up to')
    expect((await passUp(test, 'sam', action)).body.escalations).toMatchObject([
      { to: ['lena'], may_decide: false },
    ])
    await delivered(test)
    expect(mailbox.to('lena')).toHaveLength(1)
    expect((await test.get('lena', `/v1/actions/${action.action_id}`)).status).toBe(200)
    expect((await test.decide('lena', action)).status).toBe(403)
  })

  it('asks again after an edit has voided the votes', async () => {
    const { test, mailbox } = await startWithMail(
      { people, tools: { pay: gated({ approvers: { role: 'finance', count: 2 } }) } },
      { on },
    )
    const action = await test.propose('pay', { order: 1 })
    await delivered(test)
    await test.decide('omar', action)
    await test.decide('ines', action, 'edit', { arguments: { order: 2 } })
    await delivered(test)
    expect(mailbox.subjects()).toEqual([
      'ines: Approval needed: Pay order 1',
      'omar: Approval needed: Pay order 1',
      'omar: Approval needed: Pay order 2',
    ])
  })

  it('tells the requester of rejection and expiry, and the owner of an unknown outcome', async () => {
    const { test, mailbox } = await startWithMail(
      { people, tools: { pay: gated({ owner: 'lena', timeout: '1m' }) } },
      { on },
    )
    const [rejected, , lost] = [
      await test.propose('pay', { order: 1 }, { on_behalf_of: 'tess' }),
      await test.propose('pay', { order: 2 }, { on_behalf_of: 'tess' }),
      await test.propose('pay', { order: 3 }),
    ]
    await test.decide('omar', rejected, 'reject', { message: 'Paid last week.' })
    await test.decide('omar', lost)
    await test.post('bot', `/v1/actions/${lost.action_id}/claim`, { arguments: { order: 3 } })
    test.ahead += 16 * MINUTE
    await expect
      .poll(() =>
        mailbox
          .to('tess')
          .map(({ subject }) => subject)
          .sort(),
      )
      .toEqual(['Expired: Pay order 2', 'Rejected: Pay order 1'])
    expect(
      mailbox
        .to('tess')
        .map(({ text }) => text)
        .join(),
    ).toContain('omar rejected it: Paid last week.')
    await expect
      .poll(() => mailbox.to('lena').map(({ subject }) => subject))
      .toEqual(['Outcome unknown: Pay order 3'])
  })
})
