import { afterAll, beforeAll, expect, test } from 'vitest'
import { parse } from 'yaml'
import type { Action } from '../../src/core/action.ts'
import { DAY } from '../../src/oversight/period.ts'
import { Adviser } from '../../src/oversight/review/advice.ts'
import { INCIDENT } from '../../src/store/oversight/history.ts'
import { TestGateway } from '../support/gateway.ts'

let gateway: TestGateway
let real: Action
beforeAll(async () => {
  const pay = { caller: true, approval: 'before_call', reason: 'Money.', approvers: { role: 'finance' } }
  gateway = await TestGateway.start({ tools: { pay } })
  const action = await gateway.propose('pay', { amount: 900, currency: 'JPY' })
  await gateway.decide('ines', action)
  real = await gateway.gateway.store.getAction(action.action_id)
}, 60_000)
afterAll(() => gateway.stop())

const yen = (amount: number) => ({ amount, currency: 'JPY' })

function story(day: number, type: string, changes: object, notes = []) {
  const created_at = day * DAY
  const decisions = [{ ...real.decisions[0], type, at: created_at + 60_000 }]
  return { action: { ...real, created_at, decisions, ...changes }, notes }
}

/** The advice after 80 days of approvals from 10 to 800 yen, and then these. */
async function adviceAfter(...more: ReturnType<typeof story>[]) {
  const span = { since: 0, until: Date.now() + DAY }
  const adviser = new Adviser(gateway.gateway, span)
  for (let day = 1; day <= 80; day++) adviser.add(story(day, 'approve', { arguments: yen(day * 10) }))
  for (const each of more) adviser.add(each)
  return adviser.advise(span)
}

test('an erased edit, whose amount nobody knows, rules out a threshold', async () => {
  expect(await adviceAfter(story(81, 'edit', { arguments: {}, erased: true }))).toEqual([])
})

test('an incident counts at the amount that was sent', async () => {
  const edited = { arguments: yen(20), original_arguments: yen(5000) }
  expect(await adviceAfter(story(81, 'edit', edited))).toHaveLength(1)
  expect(await adviceAfter(story(81, 'edit', edited, [{ type: INCIDENT }]))).toEqual([])
})

test('an answer in place of the call is an objection', async () => {
  expect(await adviceAfter(story(81, 'respond', { arguments: yen(20), status: 'answered' }))).toEqual([])
})

test('one caught drill does not outweigh misses on other tools', async () => {
  const drill = (day: number, tool: string, caught: boolean) =>
    story(day, caught ? 'reject' : 'approve', { tool, drill: { flaw: 'amount', caught } })
  const misses = [drill(81, 'mail', false), drill(82, 'mail', false)]
  const catches = [83, 84, 85, 86, 87].map((day) => drill(day, 'pay', true))
  expect(await adviceAfter(...misses, catches[0])).toMatchObject([{ kind: 'hold' }])
  expect(await adviceAfter(...misses, ...catches)).toMatchObject([{ kind: 'threshold' }])
})

test('a threshold holds only in the currency of its evidence', { timeout: 60_000 }, async () => {
  const [{ yaml }] = await adviceAfter()
  await gateway.reload((config) => Object.assign(config.tools.pay, parse(yaml).tools.pay))
  const ask = async (args) => (await gateway.propose('pay', args)).status
  expect([
    await ask(yen(700)),
    await ask({ amount: 700, currency: 'EUR' }),
    await ask({ amount: 700 }),
  ]).toEqual(['approved', 'pending_approval', 'pending_approval'])
})
