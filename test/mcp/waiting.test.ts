import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { databases, POSTGRES, postgres } from '../support/databases.ts'
import { post, TestGateway } from '../support/gateway.ts'
import { actionsAbout, CLIENTS, connectToGateway, pendingAbout, textOf } from '../support/mcp-clients.ts'
import { recordingServer } from '../support/toolbox.ts'

const HTTP = { sdk: 'v1', door: 'http' }
const BRIDGE = { sdk: 'v1', door: 'bridge' }

async function shop(hold, on = undefined) {
  const { origin, requests } = await recordingServer((_, response) => response.end('{"refund":"re_1"}'))
  const tools = {
    refund: post(origin, 'before_call'),
    lookup: post(origin, 'none'),
    question: { ask: true, approval: 'before_call', reason: 'A person knows.' },
  }
  const gateway = await TestGateway.start({ tools, mcp: { hold } }, { on })
  onTestFinished(() => gateway.stop())
  return { gateway, requests }
}

describe.each(databases)('on $name', (on) => {
  test.each(CLIENTS)(
    'a person who takes ten minutes causes one action and one call ($sdk, $door)',
    async (kind) => {
      const { gateway, requests } = await shop('100ms', on)
      const client = await connectToGateway(gateway, kind)
      const onprogress = vi.fn()
      const held = await client.call('refund', { order: 'A-1' }, { onprogress })
      const { action_id } = held._meta['yesonce/action']
      expect([held.isError, textOf(held)]).toEqual([
        true,
        expect.stringContaining(`yesonce_wait with {"action_id":"${action_id}"}`),
      ])

      gateway.ahead = 600_000
      for (const again of [
        await client.call('refund', { order: 'A-1' }),
        await client.call('yesonce_wait', { action_id }),
      ]) {
        expect(again._meta['yesonce/action']).toEqual({ action_id, status: 'pending_approval' })
      }
      const [action, ...others] = await actionsAbout(gateway, 'A-1')
      await gateway.post('dana', `/v1/actions/${action_id}/decisions?wait=30`, {
        type: 'approve',
        digest: action.digest,
      })
      const done = await client.call('yesonce_wait', { action_id })
      expect([done.isError, done.structuredContent]).toEqual([
        undefined,
        { status: 200, body: { refund: 're_1' } },
      ])
      expect([others, requests.length]).toEqual([[], 1])
    },
  )
})

test('a repeat gets the outcome that was never delivered, and after that asks afresh', async () => {
  const { gateway, requests } = await shop('0s')
  const client = await connectToGateway(gateway, HTTP)
  await client.call('refund', { order: 'A-2' })
  const { action_id, digest } = await pendingAbout(gateway, 'A-2')
  await gateway.post('dana', `/v1/actions/${action_id}/decisions?wait=30`, { type: 'approve', digest })
  expect((await client.call('refund', { order: 'A-2' })).structuredContent.status).toBe(200)
  expect((await client.call('refund', { order: 'A-2' }))._meta['yesonce/action'].status).toBe(
    'pending_approval',
  )
  expect((await client.call('lookup')).structuredContent.status).toBe(200)
  expect(requests).toHaveLength(2)
})

test('a held call reports progress, and outlives the cancelling of its twin', async () => {
  const { gateway, requests } = await shop('45s')
  const client = await connectToGateway(gateway, HTTP)
  const canceller = new AbortController()
  const onprogress = vi.fn()
  const kept = client.call('refund', { order: 'A-3' }, { onprogress })
  const dropped = client.call('refund', { order: 'A-3' }, { onprogress, signal: canceller.signal })
  await expect.poll(() => onprogress.mock.calls.length).toBeGreaterThanOrEqual(2)
  canceller.abort()
  await expect(dropped).rejects.toThrow()
  await expect.poll(() => onprogress.mock.lastCall[0].progress).toBeGreaterThan(0)
  await gateway.decide('dana', await pendingAbout(gateway, 'A-3'))
  expect([(await kept).structuredContent.status, requests.length]).toEqual([200, 1])
})

test('a question returns the answer, and history finds the receipts', async () => {
  const { gateway } = await shop('45s')
  const client = await connectToGateway(gateway, HTTP)
  const asking = client.call('question', { question: 'Which warehouse?' })
  await gateway.decide('dana', await pendingAbout(gateway, 'warehouse'), 'respond', { message: 'Lyon' })
  const answer = await asking
  expect([answer.isError, textOf(answer)]).toEqual([undefined, expect.stringContaining('dana said: Lyon')])

  for (const order of ['B-1', 'C-1', 'B-2']) await client.call('lookup', { order })
  const search = async (args) => (await client.call('yesonce_history', args)).structuredContent
  const first = await search({ contains: 'b-', limit: 1 })
  const second = await search({ contains: 'b-', cursor: first.next_cursor })
  expect([...first.actions, ...second.actions]).toMatchObject([
    { arguments: { order: 'B-2' }, receipt: { receipt_id: expect.any(String) } },
    { arguments: { order: 'B-1' } },
  ])
  expect(textOf(await client.call('yesonce_history', { since: 'yesterday' }))).toContain('since')
})

test('run, key, requester and context come in _meta', async () => {
  const { gateway, requests } = await shop('45s')
  const client = await connectToGateway(gateway, HTTP)
  const _meta = {
    'yesonce/run_id': 'ticket-7',
    'yesonce/idempotency_key': 'k',
    'yesonce/on_behalf_of': 'ines',
    'yesonce/context': { user_request: 'Where is it?' },
  }
  for (let n = 0; n < 2; n++) await client.call('lookup', { order: 'D-1' }, { _meta })
  const { body: run } = await gateway.get('bot', '/v1/runs/ticket-7')
  expect([requests.length, run.requester.name, run.user_request]).toEqual([1, 'ines', 'Where is it?'])
  expect(textOf(await client.call('lookup', {}, { _meta: { 'yesonce/runid': 'x' } }))).toContain('runid')
})

test('the bridge is one run, which ends with it', async () => {
  const { gateway } = await shop('0s')
  const client = await connectToGateway(gateway, BRIDGE)
  await client.call('refund', { order: 'E-1' })
  await client.call('lookup', { order: 'E-2' })
  await client.close()
  await expect
    .poll(async () => (await actionsAbout(gateway, 'E-')).map(({ status }) => status))
    .toEqual(['executed', 'expired'])
  expect(new Set((await actionsAbout(gateway, 'E-')).map(({ run_id }) => run_id.slice(0, 40))).size).toBe(1)
})

test('the bridge outlives a restart of the gateway, and the call is still made once', async () => {
  const { gateway, requests } = await shop('45s')
  const client = await connectToGateway(gateway, BRIDGE)
  const onprogress = vi.fn()
  const held = client.call('refund', { order: 'F-1' }, { onprogress })
  await expect.poll(() => onprogress).toHaveBeenCalled()
  await gateway.node.stop()
  const { action_id } = (await held)._meta['yesonce/action']
  await expect(client.call('lookup')).rejects.toThrow('No answer from the yesonce gateway')
  await gateway.serve()
  await gateway.decide('dana', await pendingAbout(gateway, 'F-1'))
  expect([
    (await client.call('yesonce_wait', { action_id })).structuredContent.status,
    requests.length,
  ]).toEqual([200, 1])
})

test.each(CLIENTS)('the $sdk client over $door hears that its tools have changed', async (kind) => {
  const { gateway } = await shop('45s')
  const changed = vi.fn()
  const client = await connectToGateway(gateway, kind, undefined, changed)
  let round = 0
  // The client opens its stream in its own time.
  await expect
    .poll(async () => {
      await gateway.reload((config) =>
        Object.assign(config.tools.lookup, { description: `Round ${++round}` }),
      )
      return changed.mock.calls.length
    })
    .toBeGreaterThan(0)
  expect((await client.listTools()).tools[1].description).toBe(`Round ${round}`)
})

test.skipIf(!POSTGRES)('a cancellation that reaches another node cancels the action', async () => {
  const { gateway } = await shop('45s', postgres)
  const other = await gateway.sibling()
  onTestFinished(() => other.stop())
  const session = { 'mcp-session-id': 'shared' }
  const params = { name: 'refund', arguments: { order: 'G-1' } }
  const held = gateway.post('bot', '/mcp', { jsonrpc: '2.0', id: 7, method: 'tools/call', params }, session)
  await pendingAbout(other, 'G-1')
  const cancelling = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 7 } }
  await expect
    .poll(async () => {
      await other.post('bot', '/mcp', cancelling, session)
      return (await actionsAbout(other, 'G-1'))[0].status
    })
    .toBe('cancelled')
  expect((await held).body.result.isError).toBe(true)
})
