import { readFileSync, writeFileSync } from 'node:fs'
import { expect } from 'vitest'
import { parse, stringify } from 'yaml'
import { loadMonth } from '../../demo/month.ts'
import { createToken } from '../../src/identity/tokens.ts'
import type { Scenario } from '../../src/oversight/simulation/scenario.ts'
import { type DatabaseKind, sqlite } from '../support/databases.ts'
import { post, TEAM, TestGateway } from '../support/gateway.ts'
import { freePort } from '../support/upstream.ts'

export const PATIENT = { timeout: 60_000, interval: 50 }

export const refundTool = (origin: string, more: object = {}) =>
  post(`${origin}/refunds`, 'before_call', {
    summary: 'Refund {amount} on {order}',
    approvers: { role: 'finance' },
    owner: 'ines',
    expires_in: '1h',
    ...more,
  })

export const ticket = (amount: number) => ({
  context: {
    goal: 'Close the ticket.',
    evidence: [{ source: 'ticket', text: `I paid ${amount} too much.` }],
  },
})

/** Proposes a refund, has it decided, and waits until it has ended. */
export async function decided(
  gateway: TestGateway,
  who: string,
  args: object,
  type = 'approve',
  decision = {},
  more = {},
) {
  const action = await gateway.propose('refund', args, more)
  const reply = await gateway.decide(who, action, type, decision)
  expect(reply.status, reply.text).toBe(200)
  return gateway.settled(action)
}

export async function reportOf(gateway: TestGateway, who = 'omar', query = '') {
  const reply = await gateway.get(who, `/v1/oversight${query}`)
  expect(reply.status, reply.text).toBe(200)
  return reply.body
}

/** A gateway that starts on a simulated history. */
export async function startSimulated(scenario: Scenario, on: DatabaseKind = sqlite, config: object = {}) {
  const gateway = new TestGateway()
  gateway.database = await on.create()
  const listen = `127.0.0.1:${await freePort()}`
  writeFileSync(gateway.file, stringify({ ...TEAM, ...config, listen, database: gateway.database.location }))
  await loadMonth(gateway.file, scenario)
  gateway.config = parse(readFileSync(gateway.file, 'utf8'))
  gateway.url = `http://${listen}`
  await gateway.serve()
  for (const name of [...Object.keys(gateway.config.people), 'bot'])
    gateway.tokens[name] = await createToken(gateway.gateway, name)
  return gateway
}
