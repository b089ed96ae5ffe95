import { expect, onTestFinished, test } from 'vitest'
import { parseVerifierKey } from '../../src/audit/checkpoint.ts'
import { verifyRecord } from '../../src/audit/record.ts'
import { post, TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { download } from './evidence.ts'

test('a record does not verify with a change that parsing would hide', async () => {
  const upstream = await startUpstream({ '/pay': (response) => response.end('{"id":1234567890123456789}') })
  onTestFinished(upstream.stop)
  const gateway = await TestGateway.start({ tools: { pay: post(`${upstream.origin}/pay`, 'none') } })
  onTestFinished(() => gateway.stop())
  const action = await gateway.propose('pay', { amount: 5 })
  const { text } = await gateway.get('audrey', `/v1/actions/${action.action_id}/record`)
  const key = parseVerifierKey((await download(gateway)).key)
  expect(verifyRecord(text, key).at(-1).type).toBe('action.executed')
  for (const [from, to] of [
    ['"id":1234567890123456789', '"id":1234567890123456788'],
    ['"amount":5', '"amount":5000,"amount":5'],
    ['"status":"executed"', '"status":"rejected","status":"executed"'],
  ]) {
    expect(() => verifyRecord(text.replace(from, to), key), to).toThrow(/summary/)
  }
})
