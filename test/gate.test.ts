import { randomUUID } from 'node:crypto'
import { afterAll, describe, expect, test } from 'vitest'
import { createToken } from '../src/identity/tokens.ts'
import { databases } from './support/databases.ts'
import { post, TEAM, TestGateway } from './support/gateway.ts'
import { startUpstream } from './support/upstream.ts'

const upstream = await startUpstream({ '/drop': (response) => response.destroy() })
afterAll(upstream.stop)
const url = `${upstream.origin}/pay`
const fresh = (more = {}) => ({ order: randomUUID(), ...more })
const codeOf = async (reply: Promise<{ body: { code?: string } }>) => (await reply).body.code

describe.each(databases)('$name', async (on) => {
  const gate = await TestGateway.start(
    {
      agents: { ...TEAM.agents, strict: { owner: 'dana', tools: ['*'], requester: 'required' } },
      secrets: { key: { env: 'KEY' } },
      tools: {
        look: post(url, 'none'),
        pay: post(url, 'before_call', { summary: 'Pay {amount}' }),
        two: post(url, 'before_call', { approvers: [{ role: 'finance' }, { role: 'admin' }] }),
        drop: post(`${upstream.origin}/drop`, 'none', { owner: 'ines' }),
        capped: post(url, 'none', {
          limits: [
            { name: 'day', sum: 'args.amount', max: 100, per: '24h', by: 'args.order', then: 'before_call' },
          ],
        }),
        read_mail: post(url, 'none', { untrusted: true }),
        send: post(url, 'none', {
          rules: [{ name: 'tainted', when: 'run.untrusted', approval: 'before_call' }],
        }),
        local: { caller: true, approval: 'before_call', reason: 'Runs in the agent.' },
        question: { ask: true, approval: 'before_call', reason: 'Needs a person.' },
      },
    },
    { on, env: { KEY: 'a-long-test-secret' } },
  )
  afterAll(() => gate.stop())
  const path = (action: { action_id: string }, verb: string) => `/v1/actions/${action.action_id}/${verb}`

  test('racing approvals make one call, and each step is on record', async () => {
    const action = await gate.propose('pay', fresh({ amount: 5 }))
    expect([action.status, action.summary, upstream.callsOf(action)]).toEqual([
      'pending_approval',
      'Pay 5',
      [],
    ])
    await Promise.all(Array.from({ length: 12 }, () => gate.decide('dana', action)))
    expect((await gate.settled(action)).receipt?.approved_by).toEqual(['dana'])
    expect(upstream.callsOf(action)).toHaveLength(1)
    const types = (await gate.entries(action)).map(({ type }) => type)
    expect(types.filter((type) => type !== 'decision.refused')).toEqual([
      'action.requested',
      'action.approved',
      'action.dispatched',
      'action.executed',
    ])
    expect(types).toHaveLength(15)
  })

  test('two identical calls wait on one click, and decisions go by id', async () => {
    const args = fresh()
    const [first, twin, other] = await Promise.all([
      gate.propose('pay', args),
      gate.propose('pay', args),
      gate.propose('pay', fresh()),
    ])
    expect(twin.action_id).toBe(first.action_id)
    await gate.decide('dana', other, 'reject')
    await gate.decide('dana', first)
    expect([(await gate.settled(first)).status, (await gate.settled(other)).status]).toEqual([
      'executed',
      'rejected',
    ])
    expect([upstream.callsOf(first).length, upstream.callsOf(other).length]).toEqual([1, 0])
  })

  test('a replayed call gets the stored result, also after an edit and after its run', async () => {
    const [args, run, key] = [fresh({ amount: 9 }), { run_id: randomUUID() }, randomUUID()]
    const action = await gate.propose('pay', args, run, key)
    await gate.decide('dana', action, 'edit', { arguments: { ...args, amount: 1 } })
    expect((await gate.settled(action)).message).toMatch(/dana edited the arguments/)
    expect((await gate.propose('pay', args, run)).status, 'the original needs its own yes').toBe(
      'pending_approval',
    )
    await gate.post('bot', `/v1/runs/${run.run_id}/end`)
    expect(await gate.propose('pay', args, run, `"${key}"`)).toMatchObject({
      action_id: action.action_id,
      status: 'executed',
    })
    expect(upstream.callsOf(action).map(({ body }) => JSON.parse(body).amount)).toEqual([1])
  })

  test('a rejection with no reason is final for the run, under any new key', async () => {
    const [args, run] = [fresh(), { run_id: randomUUID() }]
    const action = await gate.propose('pay', args, run, randomUUID())
    await gate.decide('dana', action, 'reject')
    for (const key of [randomUUID(), undefined, undefined]) {
      expect(await gate.propose('pay', args, run, key)).toMatchObject({
        action_id: action.action_id,
        message: expect.stringContaining('This is final'),
      })
    }
  })

  test('someone with two roles fills the seat that needs them, and only one', async () => {
    const action = await gate.propose('two', fresh())
    expect((await gate.decide('omar', action)).body.status).toBe('pending_approval')
    await gate.decide('ines', action)
    expect((await gate.settled(action)).status).toBe('executed')
  })

  test('a yes after the deadline is refused before any sweep, and the log says expired', async () => {
    const action = await gate.propose('pay', fresh())
    gate.ahead += 15 * 60_000
    expect((await gate.decide('dana', action)).body.detail).toMatch(/expired/)
    expect((await gate.entries(action)).map(({ type }) => type)).toEqual([
      'action.requested',
      'action.expired',
      'decision.refused',
    ])
    expect(upstream.callsOf(action)).toEqual([])
  })

  test('a lost answer is never sent again, and its twin needs a person until an owner settles it', async () => {
    const args = fresh()
    const action = await gate.propose('drop', args)
    expect([action.status, upstream.callsOf(action).length]).toEqual(['outcome_unknown', 1])
    const twin = await gate.propose('drop', args, { run_id: randomUUID() })
    expect(twin.reasons.map(({ kind }) => kind)).toContain('unknown_outcome')
    const account = { status: 'failed', message: 'Not in the ledger.' }
    expect(await codeOf(gate.post('audrey', path(action, 'settle'), account))).toBe('forbidden')
    expect((await gate.post('ines', path(action, 'settle'), account)).body.message).toMatch(
      /failed.*Not in the ledger/,
    )
    expect((await gate.propose('drop', args)).approval).toBe('none')
  })

  test('a limit holds under a race, forgets what was refused, follows edits and slides', async () => {
    const { order } = fresh()
    const spend = (amount: number) => gate.propose('capped', { order, amount, part: randomUUID() })
    const racing = await Promise.all([30, 30, 30, 30, 30].map(spend))
    const [rejected, edited] = racing.filter(({ status }) => status === 'pending_approval')
    expect(racing.filter(({ status }) => status === 'executed')).toHaveLength(3)
    await gate.decide('dana', rejected as never, 'reject')
    await gate.decide('dana', edited as never, 'edit', { arguments: { order, amount: 4 } })
    expect([(await spend(6)).status, (await spend(0.01)).status, (await spend(-50)).status]).toEqual([
      'executed',
      'pending_approval',
      'pending_approval',
    ])
    gate.ahead += 24 * 3_600_000
    expect((await spend(100)).status).toBe('executed')
  })

  test('an untrusted result taints its run and no other', async () => {
    const run = { run_id: randomUUID() }
    expect((await gate.propose('send', fresh(), run)).status).toBe('executed')
    await gate.propose('read_mail', fresh(), run)
    expect((await gate.propose('send', fresh(), run)).status).toBe('pending_approval')
    expect((await gate.propose('send', fresh(), { run_id: randomUUID() })).status).toBe('executed')
  })

  test('a claim is granted once, can be repeated only under its key, and its result keeps digits and loses secrets', async () => {
    const args = fresh()
    const action = await gate.propose('local', args)
    const claim = (key: string) =>
      gate.post('bot', path(action, 'claim'), { arguments: args }, { 'idempotency-key': key })
    expect(await codeOf(gate.post('bot', path(action, 'result'), { status: 'executed' }))).toBe(
      'approval_required',
    )
    expect(await codeOf(claim('a'))).toBe('approval_required')
    await gate.decide('dana', action)
    expect([(await claim('a')).status, (await claim('b')).status, (await claim('a')).status]).toEqual([
      200, 403, 200,
    ])
    gate.ahead += 3_700_000
    await expect.poll(async () => (await gate.read(action)).status).toBe('outcome_unknown')
    const late = await gate.post(
      'bot',
      path(action, 'result'),
      '{"status":"executed","result":[1234567890123456789,"a-long-test-secret"]}',
    )
    expect([late.body.status, late.text]).toEqual([
      'executed',
      expect.stringContaining('[1234567890123456789,"[secret:key]"]'),
    ])
  })

  test('the person an agent works for may answer its question', async () => {
    const action = await gate.propose('question', fresh(), { on_behalf_of: 'dana' })
    expect(await codeOf(gate.decide('dana', action, 'respond'))).toBe('invalid_request')
    expect((await gate.decide('dana', action, 'respond', { message: 'Lisbon' })).body.message).toMatch(
      /dana said: Lisbon/,
    )
  })

  test('a requester is known, fixed for the run, and private to a pinned token', async () => {
    const pinned = await createToken(gate.gateway, 'bot', 'ines')
    const call = (who: string, more: object) =>
      gate.post(who, '/v1/actions', { tool: 'look', arguments: {}, ...more })
    const run_id = randomUUID()
    const omars = (await call('bot', { on_behalf_of: 'omar', run_id })).body
    expect((await call('bot', { run_id })).body.requester).toEqual({ name: 'omar', verified: false })
    expect((await call(pinned, {})).body.requester).toEqual({ name: 'ines', verified: true })
    for (const reply of [
      call('bot', { on_behalf_of: 'nobody' }),
      call('bot', { on_behalf_of: 'dana', run_id }),
      call(pinned, { on_behalf_of: 'omar' }),
      call(pinned, { run_id }),
      call('strict', {}),
    ]) {
      expect(await codeOf(reply)).toBe('invalid_request')
    }
    for (const hidden of [`/v1/actions/${omars.action_id}`, `/v1/runs/${run_id}`])
      expect(await codeOf(gate.get(pinned, hidden))).toBe('not_found')
  })

  test('a run keeps its state, shortens its actions to its deadline and ends with what was not done', async () => {
    const id = `a/b ${randomUUID()}`
    const run = `/v1/runs/${encodeURIComponent(id)}`
    const action = await gate.propose('pay', fresh({ amount: 7 }), { run_id: id })
    const deadline = new Date(Date.now() + gate.ahead + 300_000).toISOString()
    await gate.send('bot', 'PUT', run, `{"deadline":"${deadline}","state":{"n":1234567890123456789}}`)
    for (const step_id of ['1', '1', '2'])
      await gate.post('bot', `${run}/steps`, { step_id, input_tokens: 10, cost: 0.1 })
    const open = await gate.get('bot', run)
    expect(open.text).toContain('"state":{"n":1234567890123456789}')
    expect(open.body).toMatchObject({
      status: 'approval_required',
      usage: { model_calls: 2, input_tokens: 20, cost: 0.2 },
      actions: [{ expires_at: deadline }],
    })
    expect((await gate.get('dana', `${run}?agent=bot`)).body.state).toBeNull()
    expect((await gate.post('bot', `${run}/end`)).body.not_done).toEqual([
      { action_id: action.action_id, tool: 'pay', status: 'expired', summary: 'Pay 7' },
    ])
  })

  test('lists page without gaps, and show a person only their own', async () => {
    const run_id = randomUUID()
    const ids: string[] = []
    for (const tool of ['pay', 'two', 'pay', 'look', 'pay'])
      ids.push((await gate.propose(tool, fresh(), { run_id })).action_id)
    const all = async (who: string, query: string) => {
      const found: string[] = []
      for (let cursor = ''; cursor !== null; ) {
        const { body } = await gate.get(who, `/v1/actions?limit=2&${query}${cursor && `&cursor=${cursor}`}`)
        found.push(...body.actions.map(({ action_id }: { action_id: string }) => action_id))
        cursor = body.next_cursor
      }
      return found.map((id) => ids.indexOf(id)).filter((index) => index >= 0)
    }
    expect(await all('bot', `run_id=${run_id}`)).toEqual([4, 3, 2, 1, 0])
    expect(await all('dana', '')).toEqual([4, 2, 0])
    expect(await all('dana', 'order=expiry')).toEqual([0, 2, 4])
    expect(await all('ines', 'status=pending_approval')).toEqual([1])
    expect(await all('audrey', 'approver=ines')).toEqual([1])
    expect(await all('audrey', 'status=executed&tool=look&agent=bot')).toEqual([3])
    expect(await all('audrey', 'until=2001-01-01')).toEqual([])
    expect(await all('strict', 'agent=bot')).toEqual([])
  })

  test('the event stream resumes from a cursor and holds only what the caller may see', async () => {
    const after = gate.gateway.store.feed.seq
    await gate.propose('two', fresh())
    const action = await gate.propose('pay', fresh())
    const stream = await fetch(`${gate.url}/v1/events`, {
      headers: { authorization: `Bearer ${gate.tokens.dana}`, 'last-event-id': `${after}` },
    })
    await gate.decide('dana', action, 'reject')
    let text = ''
    for await (const chunk of (stream.body as ReadableStream).pipeThrough(new TextDecoderStream())) {
      text += chunk
      if (text.includes('action.rejected')) break
    }
    const events = [...text.matchAll(/^data: (.*"type".*)$/gm)].map(([, data]) => JSON.parse(data as string))
    expect(events.map(({ type, action_id }) => [type, action_id])).toEqual([
      ['action.requested', action.action_id],
      ['action.rejected', action.action_id],
    ])
  })

  test.each([
    ['POST', '/v1/actions', '{"tool":"look","arguments":"{}"}', 'invalid_request'],
    ['POST', '/v1/actions', '{"tool":"look"}', 'invalid_request'],
    ['POST', '/v1/actions', '{"tool":"look","arguments":{},"runId":"x"}', 'invalid_request'],
    ['POST', '/v1/actions', '{"tool":"look","arguments":{},"run_id":"\\u0000"}', 'invalid_request'],
    ['POST', '/v1/actions', '{"tool":"constructor","arguments":{}}', 'unknown_tool'],
    ['POST', '/v1/actions', Buffer.from([0x7b, 0xff, 0x7d]), 'invalid_request'],
    ['POST', '/v1/actions', 'null', 'invalid_request'],
    ['POST', '/v1/actions?wait=61', '{"tool":"look","arguments":{}}', 'invalid_request'],
    ['GET', '/v1/actions/%00', undefined, 'invalid_request'],
    ['GET', '/v1/actions/%E0%A4%A', undefined, 'invalid_request'],
    ['GET', '/v1/actions?cursor=x', undefined, 'invalid_request'],
    ['GET', '/v1/actions?status=a&status=b', undefined, 'invalid_request'],
    ['GET', '/v1/events?after=-1', undefined, 'invalid_request'],
    ['POST', '/v1/runs/never/end', '', 'not_found'],
    ['DELETE', '/v1/actions', undefined, 'not_found'],
  ])('%s %s %s is refused with its code, and nothing is sent', async (method, target, body, code) => {
    const sent = upstream.received.length
    const reply = await gate.send('bot', method, target, body)
    expect([reply.body?.code, upstream.received.length], reply.text).toEqual([code, sent])
  })

  test('a BOM, a NUL and the wrong media type change nothing', async () => {
    const reply = await gate.post(
      'bot',
      '/v1/actions',
      '\uFEFF{"tool":"look",\r\n"arguments":{"a":"\\u0000"}}',
      { 'content-type': 'application/x-www-form-urlencoded' },
    )
    expect(upstream.callsOf(reply.body)[0]?.body).toBe('{"a":"\\u0000"}')
  })

  test('OpenAPI describes the routes, and metrics count the events', async () => {
    const { paths } = (await gate.send(undefined, 'GET', '/openapi.json')).body
    expect(paths['/v1/actions'].post.requestBody.content['application/json'].schema.required).toEqual([
      'tool',
      'arguments',
    ])
    expect((await gate.send(undefined, 'GET', '/metrics')).text).toMatch(
      /yesonce_events_total\{type="action.executed"\} \d+/,
    )
  })
})
