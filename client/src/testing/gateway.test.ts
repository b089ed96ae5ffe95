import { expect, test } from 'vitest'
import { BIN } from '../../test/world.ts'
import { startGateway } from './gateway.ts'

const config = `\uFEFFlisten: 0.0.0.0:7400\r
database: postgres://localhost/production\r
people: { dana: { roles: [finance] }, omar: { roles: [finance] } }\r
agents: { bot: { owner: dana, tools: [pay] } }\r
tools:\r
  pay: { caller: true, approval: before_call, reason: Money., approvers: { role: finance, count: 2 } }\r
`

test("scripted reviewers fill a quorum, on a port and a database that are not the configuration's", async () => {
  const approve = () => ({ type: 'approve' })
  const gateway = await startGateway({ config, bin: BIN, reviewers: { dana: approve, omar: approve } })
  try {
    const pay = (await gateway.client('bot')).guard('pay', (_, { action }) =>
      action.decisions.map(({ by }) => by),
    )
    expect((await pay({})).sort()).toEqual(['dana', 'omar'])
  } finally {
    await gateway.stop()
  }
})

test("a bad configuration fails with the gateway's own message", async () => {
  await expect(startGateway({ config: { peple: {} }, bin: BIN })).rejects.toThrow(/did not start.*peple/s)
})
