import { afterEach, describe, expect, test } from 'vitest'
import { reportSchema } from '../../src/contract/oversight.ts'
import { databases } from '../support/databases.ts'
import { post, TestGateway } from '../support/gateway.ts'
import { reportOf } from './office.ts'

const refund = {
  caller: true,
  approval: 'before_call',
  reason: 'Money.',
  approvers: { role: 'finance' },
  expires_in: '1d',
}

describe.each(databases)('warnings on $name', { timeout: 120_000 }, (on) => {
  let gateway: TestGateway
  afterEach(() => gateway.stop())
  const start = async (tools: object = { refund }) => {
    gateway = await TestGateway.start({ tools }, { on })
  }
  const proposeMany = (count: number, tool = 'refund') =>
    Promise.all(
      Array.from({ length: count }, (_, order) => gateway.propose(tool, { order, at: gateway.ahead })),
    )
  const kindsOf = async (name: string) =>
    (await reportOf(gateway)).reviewers.find((one) => one.name === name).warnings.map(({ kind }) => kind)

  test('fifty approvals within a minute raise three at once, however long they waited; five raise none', async () => {
    await start()
    const actions = await proposeMany(55)
    gateway.ahead += 3_600_000
    await Promise.all(actions.slice(0, 50).map((action) => gateway.decide('ines', action)))
    await Promise.all(actions.slice(50).map((action) => gateway.decide('omar', action)))
    const report = reportSchema.parse(await reportOf(gateway))
    expect(report.reviewers).toMatchObject([
      { name: 'ines', decisions: 50, approval_rate: 1, median_seconds: expect.closeTo(3600, -3) },
      { name: 'omar', decisions: 5, warnings: [] },
    ])
    expect(report.reviewers[0].warnings).toMatchObject([
      { kind: 'always_approves', evidence: { streak: 50 }, try: expect.stringContaining('drill') },
      { kind: 'burst', evidence: { approvals: 50 } },
      { kind: 'too_fast', evidence: { too_fast: 25, approvals: 25 } },
    ])
  })

  test('forty approvals that were read raise none, and neither does rejecting in bulk', async () => {
    await start()
    for (const action of await proposeMany(40)) {
      await gateway.get('ines', `/v1/actions/${action.action_id}/card`)
      gateway.ahead += 12_000
      await gateway.decide('ines', action)
    }
    await Promise.all((await proposeMany(40)).map((action) => gateway.decide('ines', action, 'reject')))
    const [ines] = (await reportOf(gateway)).reviewers
    expect(ines).toMatchObject({ decisions: 80, approval_rate: 0.5, warnings: [] })
    expect(ines.median_reading_seconds).toBeGreaterThanOrEqual(12)
  })

  test('many_expire names the rule, and the person if it asked them by name', async () => {
    await start({ refund, mail: { ...refund, approvers: { person: 'dana' }, expires_in: '1m' } })
    const actions = await proposeMany(20, 'mail')
    for (const action of actions.slice(0, 8)) await gateway.decide('dana', action, 'reject')
    gateway.ahead += 61_000
    for (const action of actions) await gateway.read(action)
    expect((await reportOf(gateway, 'ines')).warnings).toMatchObject([
      { kind: 'many_expire', subject: 'mail default', evidence: { expired: 12, asked: 20 } },
    ])
    expect(await kindsOf('dana')).toEqual(['many_expire'])
  })

  test("a person's figures are for them, admins and auditors", async () => {
    await start()
    const [first, second] = await proposeMany(2)
    await gateway.decide('ines', first)
    await gateway.decide('omar', second)
    const names = async (who) => (await reportOf(gateway, who)).reviewers.map(({ name }) => name)
    expect(await names('audrey')).toEqual(['ines', 'omar'])
    expect(await names('ines')).toEqual(['ines'])
    expect(JSON.stringify(await reportOf(gateway, 'dana'))).not.toMatch(/ines|omar/)
    const month = new Date().toISOString().slice(0, 7)
    expect((await gateway.get('dana', `/v1/oversight/months/${month}?format=html`)).text).not.toMatch(
      /\b(ines|omar)\b/,
    )
    expect((await gateway.get('bot', '/v1/oversight')).status).toBe(403)
  })

  test('a period is dates, times or ages, and a bad one is named', async () => {
    await start({ look: post('http://127.0.0.1:9/', 'deny') })
    await gateway.propose('look', { large: 'x'.repeat(100_000) })
    gateway.ahead += 40 * 86_400_000
    await gateway.propose('look')
    const calls = async (query) => (await reportOf(gateway, 'omar', query)).overall.calls
    expect([await calls(''), await calls('?since=90d'), await calls('?until=20d')]).toEqual([1, 2, 1])
    expect(await calls('?since=99999d')).toBe(2)
    expect(await calls('?since=2999-01-01')).toBe(0)
    for (const path of [
      '?since=soon',
      '?since=1d&until=2d',
      '?since=2027-02-30',
      '/months/2027-13',
      '/months/2999-01',
    ]) {
      expect((await gateway.get('omar', `/v1/oversight${path}`)).body.code, path).toBe('invalid_request')
    }
  })
})
