import { describe, expect, test } from 'vitest'
import { queuePageSchema } from '../../src/contract/inbox/reviews.ts'
import { traceSchema } from '../../src/contract/inbox/runs.ts'
import { switchBoardSchema } from '../../src/contract/inbox/switches.ts'
import { databases } from '../support/databases.ts'
import { openShop } from './shop.ts'

const payment = { supplier: 'Acme', amount: 100 }

describe.each(databases)('on $name', (database) => {
  test('a pause denies new calls and holds approved ones until it is lifted', async () => {
    const shop = await openShop(database)
    const action = await shop.propose('pay', payment)
    const board = switchBoardSchema.parse((await shop.flip('omar', 'pause_all', undefined)).body)
    expect(board.switches).toMatchObject([{ kind: 'pause_all', target: '*', by: 'omar', can_lift: true }])
    expect((await shop.propose('read_mail')).status).toBe('denied')
    expect((await shop.card('ines', action)).held_by).toMatchObject([{ reason: 'Checking.' }])
    expect((await shop.decide('ines', action)).body.status).toBe('approved')
    expect(shop.upstream.received).toHaveLength(0)
    await shop.flip('omar', 'pause_all', undefined, false)
    expect((await shop.settled(action)).status).toBe('executed')
  })

  test('who may set and lift each switch', async () => {
    const shop = await openShop(database)
    const steps = [
      ['dana', 'pause_all', '*', true, 403],
      ['audrey', 'pause_tool', 'pay', true, 403],
      ['bot', 'pause_tool', 'pay', true, 403],
      ['ines', 'pause_tool', 'pya', true, 404],
      ['ines', 'pause_tool', 'pay', true, 200],
      ['dana', 'pause_tool', 'pay', false, 403],
      ['ines', 'pause_tool', 'pay', false, 200],
      ['ines', 'pause_agent', 'bot', true, 403],
      ['omar', 'pause_agent', 'bot', true, 200],
      ['dana', 'pause_agent', 'bot', false, 403],
      ['omar', 'pause_agent', 'bot', false, 200],
      ['ines', 'approve_each', 'label', true, 200],
      ['omar', 'suspend', 'omar', true, 403],
      ['omar', 'suspend', 'ines', true, 200],
      ['ines', 'suspend', 'ines', false, 403],
      ['ines', 'approve_each', 'label', false, 403],
    ]
    for (const [who, kind, target, on, status] of steps) {
      expect((await shop.flip(who, kind, target, on)).status, `${who} ${kind} ${target} ${on}`).toBe(status)
    }
    expect((await shop.propose('label')).status).toBe('pending_approval')
    expect((await shop.card('ines', await shop.propose('pay', payment))).you.why_not).toMatch(/suspended/)
    expect((await shop.entries()).filter(({ type }) => type.startsWith('switch.'))).toHaveLength(6)
  })

  test('the queue holds unknown outcomes and after_call actions until someone deals with them', async () => {
    const shop = await openShop(database)
    const [fine, bad, lost] = [
      await shop.propose('label', { n: 1 }),
      await shop.propose('label', { n: 2 }),
      await shop.propose('lost'),
    ]
    const queue = async (who, query = '') =>
      queuePageSchema.parse((await shop.get(who, `/v1/review-queue?${query}`)).body)
    const review = (who, action, body) => shop.post(who, `/v1/actions/${action.action_id}/review`, body)
    const seen = []
    for (let cursor = ''; cursor !== null; ) {
      const page = await queue('dana', `limit=1${cursor && `&cursor=${cursor}`}`)
      seen.push(...page.actions.map((row) => [row.needs, row.action_id, row.can_act, page.count]))
      cursor = page.next_cursor
    }
    expect(seen).toEqual([
      ['settle', lost.action_id, true, 3],
      ['review', fine.action_id, true, 3],
      ['review', bad.action_id, true, 3],
    ])
    expect((await queue('ines')).count).toBe(2)
    expect((await review('audrey', fine, { outcome: 'fine' })).status).toBe(403)
    expect((await review('dana', lost, { outcome: 'fine' })).status).toBe(409)
    expect((await review('ines', bad, { outcome: 'flag' })).status).toBe(400)
    const race = await Promise.all(['ines', 'dana'].map((who) => review(who, fine, { outcome: 'fine' })))
    expect(race.map(({ status }) => status).sort()).toEqual([200, 409])
    await review('ines', bad, { outcome: 'flag', message: 'Wrong address.' })
    await shop.post('dana', `/v1/actions/${lost.action_id}/settle`, { status: 'failed', message: 'Looked.' })
    expect((await queue('audrey')).actions).toEqual([])
    expect((await queue('dana', 'state=flagged')).actions).toMatchObject([
      { review: { by: 'ines', message: 'Wrong address.' } },
    ])
  })

  test('an undo goes through the gate, once, with every digit of an id', async () => {
    const shop = await openShop(database)
    const label = await shop.propose('label', { order: 'A-1' })
    const undo = (who) => shop.post(who, `/v1/actions/${label.action_id}/undo`)
    const args = { id: '1234567890123456789', weight: 2.5, note: 'Order A-1' }
    expect((await shop.card('ines', label)).undo).toMatchObject({ tool: 'void_label', arguments: args })
    expect((await undo('audrey')).status).toBe(403)
    const rejected = (await undo('ines')).body
    expect(rejected).toMatchObject({
      status: 'pending_approval',
      requester: { name: 'ines', verified: true },
    })
    expect((await shop.decide('ines', rejected)).status).toBe(403)
    await shop.decide('omar', rejected, 'reject')

    const race = await Promise.all([undo('ines'), undo('dana')])
    expect(race.map(({ status }) => status).sort()).toEqual([200, 409])
    const proposed = race.find(({ status }) => status === 200).body
    await shop.decide('omar', proposed)
    await shop.settled(proposed)
    expect(
      shop.upstream.received.filter(({ url }) => url === '/void').map(({ body }) => JSON.parse(body)),
    ).toEqual([args])
    expect(await shop.card('ines', label)).toMatchObject({ undo: null, undone_by: proposed.action_id })
    expect((await shop.card('omar', proposed)).undoes).toBe(label.action_id)
    const incomplete = await shop.propose('label')
    expect((await shop.post('ines', `/v1/actions/${incomplete.action_id}/undo`)).body.detail).toMatch(
      /args\.order/,
    )
  })

  test('a trace shows each approval, then its call, and a stop ends what is open', async () => {
    const shop = await openShop(database)
    await shop.post('bot', '/v1/runs/r/steps', { model: 'm', input_tokens: 10, cost: 0.01 })
    const paid = await shop.propose('pay', payment, { run_id: 'r' })
    await shop.propose('read_mail', {}, { run_id: 'r' })
    await shop.decide('ines', paid)
    await shop.settled(paid)
    const open = await shop.propose('pay', { ...payment, amount: 7 }, { run_id: 'r' })
    const trace = traceSchema.parse((await shop.get('omar', '/v1/runs/r/trace')).body)
    expect(trace.run).toMatchObject({ status: 'approval_required', usage: { model_calls: 1, cost: 0.01 } })
    expect(trace.items.map(({ type }) => type)).toEqual(['step', 'approval', 'call', 'call', 'approval'])
    expect(trace.items[2]).toMatchObject({ receipt: { approved_by: ['ines'] } })
    expect((await shop.get('ines', '/v1/runs')).body.runs).toMatchObject([{ status: 'approval_required' }])

    expect((await shop.post('audrey', '/v1/runs/r/stop')).status).toBe(403)
    expect((await shop.post('ines', '/v1/runs/r/stop', { reason: 'Looping.' })).body).toMatchObject({
      run: { status: 'stopped' },
      not_done: [{ action_id: open.action_id, status: 'expired' }],
    })
    expect(
      (await shop.post('bot', '/v1/actions', { tool: 'mail', arguments: {}, run_id: 'r' })).body.code,
    ).toBe('run_ended')
  })

  test('people page through only the runs they may see', async () => {
    const shop = await openShop(database)
    const long = `a/${'x'.repeat(198)}`
    for (const id of ['same', long, 'c']) await shop.propose('read_mail', {}, { run_id: id })
    await shop.send('other', 'PUT', '/v1/runs/same', {})
    const seen = []
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await shop.get('dana', `/v1/runs?limit=1${cursor && `&cursor=${cursor}`}`)
      seen.push(...body.runs.map(({ run_id }) => run_id))
      cursor = body.next_cursor
    }
    expect(seen.sort()).toEqual([long, 'c', 'same'])
    expect((await shop.get('ines', '/v1/runs')).body.runs).toMatchObject([{ agent: 'other' }])
    expect((await shop.get('ines', '/v1/runs/c/trace')).status).toBe(404)
    expect((await shop.get('ines', '/v1/runs/same/trace')).body.run.agent).toBe('other')
    expect((await shop.get('omar', '/v1/runs/same/trace')).body.detail).toMatch(/Name the agent/)
  })
})
