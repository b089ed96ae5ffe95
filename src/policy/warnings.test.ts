import { expect, test } from 'vitest'
import { callerTool, policyOf } from '../../test/support/policy.ts'
import { warningsOf } from './warnings.ts'

const input = { type: 'object', properties: { amount: { type: 'number' } } }
const routine = { name: 'routine', when: 'args.amount < 50', approval: 'none' }
const limits = [{ name: 'daily', max: 5, per: '1d', then: 'before_call' }]
const gated = (more) => ({ tools: { t: callerTool('before_call', { input, ...more }) } })
const http = (url) =>
  gated({ caller: undefined, http: { method: 'GET', url, headers: { A: 'secret:billing_key' } } })

function warnings(settings) {
  const { loaded, policy } = policyOf(settings)
  return warningsOf(loaded.config, policy, Date.UTC(2027, 0, 4, 12)).map(({ text }) => text)
}

test('a careful tool gets none', () => {
  const more = {
    risks: ['money'],
    rules: [routine],
    limits,
    review_by: '2027-01-04',
    summary: '{amount|cents}',
  }
  expect(warnings(gated(more))).toEqual([])
})

test.each([
  ['runs without a yes', gated({ approval: 'after_call', risks: ['money'] })],
  ['no limit behind it', gated({ rules: [routine] })],
  ['args.amount has no type', gated({ input: undefined, rules: [routine], limits })],
  ['due on 2027-01-03', gated({ limits: [{ ...limits[0], review_by: '2027-01-03' }] })],
  ['claim any requester', gated({ rules: [{ ...routine, when: 'run.requester == "omar"' }], limits })],
  ['nobody is asked first', gated({ rules: [{ ...routine, approvers: { person: 'omar' } }], limits })],
  ['expires before this step', gated({ escalate: [{ after: '1h', to: { person: 'omar' } }] })],
  ['Did you mean "amount"', gated({ redact: ['amont'] })],
  ['Unknown filter', gated({ summary: '{amount|euros}' })],
  ['Add https://other.example.com to the origins', http('https://other.example.com/')],
  [
    'Add https://mcp.example.com',
    { servers: { s: { url: 'https://mcp.example.com', headers: { A: 'secret:billing_key' } } } },
  ],
  ['strictest pattern wins', { tools: { 'a*': callerTool('deny'), 'ab*': callerTool('none') } }],
  ['No tool matches "tt"', { ...gated(), agents: { bot: { owner: 'dana', tools: ['tt'] } } }],
])('%s', (words, settings) => expect(warnings(settings)).toEqual([expect.stringContaining(words)]))
