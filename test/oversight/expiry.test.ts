import { expect, test } from 'vitest'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { PATIENT, reportOf } from './office.ts'

test.each(databases)(
  'on $name, a call that people approved and the agent never made is not one that they let expire',
  { timeout: 120_000 },
  async (on) => {
    const pay = { caller: true, approval: 'before_call', reason: 'Money.', expires_in: '1h' }
    const approvers = { role: 'finance', count: 2 }
    const gateway = await TestGateway.start({ tools: { pay: { ...pay, approvers } } }, { on })
    for (const people of [['ines', 'omar'], ['ines'], []]) {
      const action = await gateway.propose('pay', { order: people.length })
      for (const name of people) await gateway.decide(name, action)
    }
    gateway.ahead += 2 * 3_600_000
    const expired = async () => (await gateway.entries()).filter(({ type }) => type === 'action.expired')
    await expect.poll(expired, PATIENT).toHaveLength(3)
    const { overall } = await reportOf(gateway)
    await gateway.stop()
    expect(overall).toMatchObject({ asked: 3, approved: 1, expired: 2 })
  },
)
