import { afterAll, beforeAll, expect, test } from 'vitest'
import { PasskeyVerifier } from '../../src/audit/passkeys.ts'
import { TestGateway } from '../support/gateway.ts'
import { Visitor } from './visitor.ts'

const readLog = async (gate: TestGateway) =>
  (await gate.entries()).map((entry) => ({
    ...entry,
    at: new Date(entry.at).toISOString(),
    facts: JSON.parse(entry.facts),
  }))
type Log = Awaited<ReturnType<typeof readLog>>

let honest: Log
let gate: TestGateway
afterAll(() => gate.stop())

/** An edited call that two sign, then one that was approved unsigned before the policy came to need a passkey. */
beforeAll(async () => {
  const gated = { caller: true, approval: 'before_call', reason: 'Money.' }
  const wire = { ...gated, approvers: { role: 'finance', count: 2 }, require: 'passkey' }
  gate = await TestGateway.start({ tools: { wire, pay: { ...gated, approvers: { role: 'finance' } } } })
  const [omar, ines] = [await Visitor.invited(gate, 'omar'), await Visitor.invited(gate, 'ines')]
  const [his, hers] = [await omar.addPasskey(), await ines.addPasskey()]
  const claim = async (id: string, args: object) =>
    (await gate.post('bot', `/v1/actions/${id}/claim`, { arguments: args })).status

  const first = await gate.propose('wire', { amount: 2 })
  await omar.approve(first, await omar.sign(his, first))
  const edited = (await gate.decide('ines', first, 'edit', { arguments: { amount: 1 } })).body
  await omar.approve(edited, await omar.sign(his, edited))
  await ines.approve(edited, await ines.sign(hers, edited))
  expect(await claim(first.action_id, { amount: 1 })).toBe(200)

  const second = await gate.propose('pay')
  await gate.decide('omar', second)
  await gate.reload((config) => Object.assign(config.tools.pay, { require: 'passkey' }))
  expect(await claim(second.action_id, {})).toBe(403)
  await ines.approve(second, await ines.sign(hers, second))
  expect(await claim(second.action_id, {})).toBe(200)
  await ines.send('DELETE', `/v1/passkeys/${hers.view.passkey_id}`, {})
  honest = await readLog(gate)
})

async function verify(log: Log) {
  const verifier = new PasskeyVerifier()
  for (const entry of log) await verifier.add(entry)
  return verifier.signatures
}

const nth = (log: Log, type: string, index = 0) =>
  log.filter((entry) => entry.type === type)[index] as Log[number]
const approval = (log: Log, index = 0) => nth(log, 'action.approved', index)
const drop = (log: Log, entry: Log[number]) => log.splice(log.indexOf(entry), 1)

test('an honest log verifies, also after a key was removed', async () => {
  expect(await verify(honest)).toBe(4)
})

// Whoever holds the log's own key can sign any of these, but cannot sign for a passkey.
const forgeries: [string, (log: Log) => unknown, string][] = [
  ['an unsigned approval', (log) => delete approval(log).facts.passkey, 'without the passkey signature'],
  [
    'a signature that is none',
    (log) => Object.assign(approval(log).facts, { passkey: true }),
    'cannot be read',
  ],
  [
    'a signature from before an edit',
    (log) => Object.assign(approval(log, 1).facts, { passkey: approval(log).facts.passkey }),
    'signs something else',
  ],
  [
    'an approval from before an edit',
    (log) => Object.assign(approval(log, 1), { facts: approval(log).facts }),
    'another digest',
  ],
  [
    "one person's signature under another's name",
    (log) => Object.assign(approval(log, 2), { facts: approval(log, 1).facts }),
    'to approve for ines',
  ],
  [
    'a key that was never enrolled',
    (log) => drop(log, nth(log, 'passkey.added')),
    'no passkey that an earlier entry',
  ],
  [
    'a key that only signs in',
    (log) => Object.assign(nth(log, 'passkey.added').facts, { vouched_by: null }),
    'no passkey that an earlier entry',
  ],
  [
    "a key that another's vouched for",
    (log) =>
      Object.assign(nth(log, 'passkey.added', 1).facts, {
        vouched_by: nth(log, 'passkey.added').facts.passkey_id,
      }),
    'on the word of one',
  ],
  [
    'another public key',
    (log) =>
      Object.assign(nth(log, 'passkey.added').facts, {
        public_key: nth(log, 'passkey.added', 1).facts.public_key,
      }),
    'does not match the key',
  ],
  [
    'a removed key',
    (log) =>
      log.splice(log.indexOf(approval(log)), 0, {
        ...nth(log, 'passkey.removed'),
        at: nth(log, 'passkey.added').at,
      }),
    'had been removed',
  ],
  ['an old signature', (log) => Object.assign(approval(log), { at: '2999-01-01T00:00:00Z' }), 'stale'],
  ['a vote that an edit voided', (log) => drop(log, approval(log, 1)), 'none signed'],
  [
    'a call with no approver',
    (log) => Object.assign(nth(log, 'action.dispatched').facts, { approved_by: [] }),
    'none signed',
  ],
  [
    'a call with another digest',
    (log) => Object.assign(nth(log, 'action.dispatched').facts, { digest: 'other' }),
    'none signed',
  ],
  [
    'an unsigned vote that counted after the policy tightened',
    (log) => Object.assign(nth(log, 'action.dispatched', 1).facts, { approved_by: ['omar'] }),
    'none signed',
  ],
]

test.each(forgeries)('%s fails', async (_name, forge, complaint) => {
  const log = structuredClone(honest)
  forge(log)
  await expect(verify(log)).rejects.toThrow(complaint)
})
