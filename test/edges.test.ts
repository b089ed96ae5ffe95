import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { setSwitch } from '../src/gateway/switches.ts'
import { createToken } from '../src/identity/tokens.ts'
import { databases, POSTGRES, postgres } from './support/databases.ts'
import { post, TestGateway } from './support/gateway.ts'
import { startUpstream } from './support/upstream.ts'

const upstream = await startUpstream({
  '/large': (response) => response.end(JSON.stringify('x'.repeat(7_000_000))),
  '/slow': (response) => void setTimeout(() => response.end('{}'), 200),
})
afterAll(upstream.stop)
const url = `${upstream.origin}/pay`
const fresh = (more = {}) => ({ order: randomUUID(), ...more })
const path = (action: { action_id: string }, verb: string) => `/v1/actions/${action.action_id}/${verb}`
const twoOfFinance = { role: 'finance', count: 2 }
const local = { caller: true, approval: 'before_call', reason: 'Runs in the agent.' }

async function start(...args: Parameters<typeof TestGateway.start>) {
  const gate = await TestGateway.start(...args)
  onTestFinished(() => gate.stop())
  return gate
}

describe.each(databases)('$name', async (on) => {
  const gate = await TestGateway.start(
    {
      tools: {
        pay: post(url, 'before_call', {
          rules: [{ name: 'never', when: 'has(args.all)', approval: 'deny' }],
        }),
        narrowed: post(url, 'before_call'),
        refund: post(url, 'before_call', {
          approvers: twoOfFinance,
          rules: [{ name: 'routine', when: 'args.amount < 50', approval: 'none' }],
        }),
        local,
        local_two: { ...local, approvers: twoOfFinance },
      },
    },
    { on },
  )
  afterAll(() => gate.stop())

  test('an edited call that is rejected stays rejected in its run', async () => {
    const run = { run_id: randomUUID() }
    const action = await gate.propose('refund', fresh({ amount: 900 }), run)
    const edited = { ...action.arguments, amount: 40 }
    const revised = (await gate.decide('omar', action, 'edit', { arguments: edited })).body
    expect((await gate.decide('ines', revised, 'reject')).body.status).toBe('rejected')
    expect((await gate.propose('refund', edited, run)).status).toBe('rejected')
  })

  test('an action never becomes approved without an entry', async () => {
    const action = await gate.propose('local_two', fresh())
    const suspension = { kind: 'suspend', target: 'ines', by: 'omar' } as const
    await gate.decide('ines', action)
    await setSwitch(gate.gateway, suspension, true)
    await gate.decide('omar', action)
    await setSwitch(gate.gateway, suspension, false)
    const before = await gate.entries(action)
    expect((await gate.decide('omar', action)).body.status).toBe('approved')
    expect((await gate.entries(action)).length).toBeGreaterThan(before.length)
  })

  test("a pinned token cannot take over a run that is not its person's", async () => {
    const pinned = await createToken(gate.gateway, 'bot', 'dana')
    const run = `/v1/runs/${randomUUID()}`
    await gate.send('bot', 'PUT', run, { state: { notes: 'the payroll' } })
    expect((await gate.get(pinned, run)).status).toBe(404)
    expect((await gate.send(pinned, 'PUT', run, {})).text).not.toContain('the payroll')
  })

  test('a late result is kept when a person has already settled it the same way', async () => {
    const action = await gate.propose('local', fresh())
    await gate.decide('dana', action)
    await gate.post('bot', path(action, 'claim'), { arguments: action.arguments })
    gate.ahead += 2 * 3_600_000
    expect((await gate.settled(action)).status).toBe('outcome_unknown')
    await gate.post('dana', path(action, 'settle'), { status: 'executed', message: 'It went through.' })
    await gate.post('bot', path(action, 'result'), { status: 'executed', result: { transfer: 'tr_77' } })
    expect(JSON.stringify(await gate.entries(action))).toContain('tr_77')
  })

  test('an edit that the policy denies is on record as a refused decision', async () => {
    const action = await gate.propose('pay', fresh())
    const reply = await gate.decide('dana', action, 'edit', { arguments: { all: true } })
    expect(reply.body.code).toBe('invalid_arguments')
    expect((await gate.entries(action)).map(({ type }) => type)).toContain('decision.refused')
  })

  test('a reload that forbids edits holds for calls that already wait', async () => {
    const action = await gate.propose('narrowed', fresh())
    await gate.reload((config) => {
      config.tools.narrowed.decisions = ['approve', 'reject']
    })
    const reply = await gate.decide('dana', action, 'edit', { arguments: fresh() })
    expect(reply.body.code ?? reply.body.status).toBe('decision_not_allowed')
  })

  test('a repeat without a key joins its open call after a twin with a key has ended', async () => {
    const args = fresh()
    const first = await gate.propose('pay', args)
    const twin = await gate.propose('pay', args, {}, randomUUID())
    await gate.decide('dana', first)
    await gate.decide('dana', twin, 'reject')
    expect((await gate.propose('pay', args)).action_id).toBe(first.action_id)
  })
})

test('a body of many objects, each naming the verbatim member, is refused', async () => {
  const gate = await start({ tools: {} })
  const reply = await gate.send('bot', 'PUT', '/v1/runs/r', '{"state"}'.repeat(110_000))
  expect(reply.body.code).toBe('invalid_request')
})

test('a redacted value of a megabyte stays out of the log', async () => {
  const gate = await start({ tools: { hidden: post(url, 'none', { redact: ['body'] }) } })
  const body = Array.from({ length: 330_000 }, (_, at) => String.fromCharCode(0x4e00 + (at % 20_000))).join(
    '',
  )
  const action = await gate.propose('hidden', { body })
  expect(action.status).toBe('executed')
  expect(JSON.stringify(await gate.entries(action))).not.toContain(body.slice(0, 10))
})

test("a run's answer does not grow with every large result in it", async () => {
  const gate = await start({ tools: { large: post(`${upstream.origin}/large`, 'none') } })
  for (let calls = 0; calls < 5; calls++) await gate.propose('large', {}, { run_id: 'r' })
  const reply = await gate.send('bot', 'PUT', '/v1/runs/r', { state: 1 })
  expect(reply.status).toBe(200)
  expect(reply.text.length).toBeLessThan(30_000_000)
})

test('a timeout of many days does not end the call at once', async () => {
  const gate = await start({ tools: { slow: post(`${upstream.origin}/slow`, 'none', { timeout: '30d' }) } })
  expect((await gate.propose('slow')).status).toBe('executed')
})

test.each([
  ['sends nothing', ''],
  ['stalls in mid-request', 'POST /v1/actions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{'],
])(
  'a client that %s does not hold up a drain',
  async (_, sent) => {
    const gate = await start({ tools: {} })
    const socket = connect(gate.node.address.port, '127.0.0.1').on('error', () => {})
    await once(socket, 'connect')
    socket.write(sent)
    await gate.get('bot', '/healthz')
    const outcome = await Promise.race([gate.node.stop(), sleep(15_000, 'still draining', { ref: false })])
    socket.destroy()
    expect(outcome).toBeUndefined()
  },
  120_000,
)

test.runIf(POSTGRES)('a node that cannot listen leaves the active policy and the tokens alone', async () => {
  const gate = await start({ tools: { look: post(url, 'none') } }, { on: postgres })
  const second = new TestGateway()
  onTestFinished(() => second.stop())
  second.config = { ...gate.config, tools: {} }
  await expect(second.serve()).rejects.toThrow(/EADDRINUSE/)
  expect((await gate.get('bot', '/healthz')).status).toBe(200)
})

test('someone who was escalated to can approve in place of a suspended approver', async () => {
  const escalate = [{ after: '1m', to: { person: 'ines' } }]
  const gate = await start({
    tools: { pay: post(url, 'before_call', { approvers: { person: 'dana' }, escalate }) },
  })
  const action = await gate.propose('pay', fresh())
  await setSwitch(gate.gateway, { kind: 'suspend', target: 'dana', by: 'omar' }, true)
  gate.ahead += 120_000
  await expect
    .poll(async () => (await gate.entries(action)).map(({ type }) => type), { timeout: 30_000 })
    .toContain('action.escalated')
  await gate.decide('ines', action)
  expect((await gate.settled(action)).status).toBe('executed')
})

test('a redacted value that a later edit replaced stays out of the log', async () => {
  const gate = await start({
    tools: { pay: post(url, 'before_call', { approvers: twoOfFinance, redact: ['iban'] }) },
  })
  let action = await gate.propose('pay', { iban: 'FIRST1111' })
  for (const iban of ['SECOND2222', 'THIRD3333'])
    action = (await gate.decide('omar', action, 'edit', { arguments: { iban } })).body
  const reply = await gate.decide('ines', action, 'reject', { message: 'SECOND2222 was right.' })
  expect(reply.body.status).toBe('rejected')
  expect(JSON.stringify(await gate.entries(action))).not.toContain('SECOND2222')
})

test('a redaction that a reload adds holds for calls that already wait', async () => {
  const gate = await start({ tools: { pay: post(url, 'before_call') } })
  const action = await gate.propose('pay', { iban: 'FIRST1111' })
  await gate.reload((config) => {
    config.tools.pay.redact = ['iban']
  })
  expect((await gate.decide('dana', action, 'edit', { arguments: { iban: 'SECOND2222' } })).status).toBe(200)
  expect(JSON.stringify(await gate.entries(action))).not.toContain('SECOND2222')
})

test('a restore in place is refused while a gateway serves the file', async () => {
  const gate = await start({ tools: {} })
  expect((await gate.cli(['restore', '--in-place'])).code).not.toBe(0)
})
