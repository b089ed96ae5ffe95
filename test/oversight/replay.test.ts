import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { stringify } from 'yaml'
import { setSwitch } from '../../src/gateway/switches.ts'
import { replay } from '../../src/oversight/replay.ts'
import { seeded } from '../../src/oversight/simulation/random.ts'
import { loadPolicy } from '../../src/policy/load.ts'
import { yesonce } from '../support/cli.ts'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { decided, refundTool } from './office.ts'

const below = (amount: number) => ({
  rules: [{ name: 'small', when: `args.amount < ${amount}`, approval: 'none' }],
})
const daily = (max: number) => ({
  limits: [{ name: 'daily', sum: 'args.amount', max, per: '24h', by: 'args.order', then: 'before_call' }],
})

describe.each(databases)('replay on $name', { timeout: 180_000 }, (on) => {
  let upstream: Awaited<ReturnType<typeof startUpstream>>
  let gateway: TestGateway
  let rejected: { action_id: string }
  let edited: { action_id: string }
  beforeAll(async () => {
    upstream = await startUpstream()
    gateway = await TestGateway.start({ tools: { refund: refundTool(upstream.origin) } }, { on })
    gateway.ahead -= 3_600_000
    await decided(gateway, 'ines', { order: 'A', amount: 40 })
    await decided(gateway, 'ines', { order: 'A', amount: 45 })
    gateway.ahead += 3_600_000
    rejected = await decided(gateway, 'ines', { order: 'A', amount: 49 }, 'reject')
    edited = await decided(gateway, 'ines', { order: 'B\u001B[2J', amount: 300 }, 'edit', {
      arguments: { order: 'B', amount: 30 },
    })
  }, 60_000)
  afterAll(async () => {
    await gateway.stop()
    upstream.stop()
  })

  function proposal(change: object, from = gateway) {
    const file = join(from.folder, 'new.yaml')
    writeFileSync(
      file,
      stringify({
        ...from.config,
        database: 'elsewhere.db',
        tools: { refund: refundTool(upstream.origin, change) },
      }),
    )
    return file
  }
  const replayed = (change: object, since = 0, from = gateway) =>
    replay(from.gateway, loadPolicy(proposal(change, from)), {
      since,
      until: from.gateway.store.now() + 1000,
    })

  test('it exits 1 and lists what people stopped that would now run, judged as it was proposed', async () => {
    const { code, stdout } = await gateway.cli(['replay', proposal(below(500)), '--since', '90d'])
    expect([code, stdout]).toEqual([
      1,
      expect.stringContaining('(4 fewer). 2 calls that people rejected or edited'),
    ])
    expect(stdout).toContain(rejected.action_id)
    expect(stdout).not.toContain('\u001B')
    expect((await gateway.cli(['replay', proposal(below(46))])).code).toBe(0)
    expect(await replayed(below(500))).toMatchObject({
      asked_before: 4,
      asked_after: 0,
      unguarded_calls: [
        { action_id: rejected.action_id, was: 'rejected', now: 'none', because: ['rule:small'] },
        { action_id: edited.action_id, was: 'edited' },
      ],
    })
    expect((await replayed(below(100))).unguarded).toBe(1)
    expect(JSON.stringify(await replayed({ ...below(500), redact: ['amount'] }))).not.toContain('Refund 49')
  })

  test('limits count, with the calls from before the period', async () => {
    const guarded = { ...below(50), ...daily(100) }
    expect(await replayed(guarded)).toMatchObject({ calls: 4, asked_after: 2, unguarded: 0 })
    expect(await replayed(guarded, Date.now() - 1_800_000)).toMatchObject({ calls: 2, unguarded: 0 })
    expect(await replayed({ ...below(50), ...daily(134) })).toMatchObject({ unguarded: 1 })
    expect(await replayed({ approval: 'deny' })).toMatchObject({ newly_denied: 4, unguarded: 0 })
  })

  test('an unchanged policy gives every call of a random history the verdict that it had', async () => {
    const policy = { ...below(60), ...daily(120) }
    const other = await TestGateway.start({ tools: { refund: refundTool(upstream.origin, policy) } }, { on })
    const random = seeded(5)
    const draw = (bound: number) => Math.floor(random() * bound)
    const waiting = []
    for (let index = 0; index < 120; index++) {
      other.ahead += draw(4) === 0 ? draw(12 * 3_600_000) : 1000
      for (const action of waiting) await other.read(action)
      const action = await other.propose('refund', { order: draw(3), amount: 1 + draw(80), index })
      if (action.status === 'pending_approval') waiting.push(action)
      if (waiting.length === 0 || draw(3) === 0) continue
      other.ahead += 1000
      const type = ['approve', 'reject', 'edit'][draw(3)]
      await other.decide(
        'ines',
        waiting.shift(),
        type,
        type === 'edit' ? { arguments: { order: draw(3), amount: draw(50) } } : {},
      )
    }
    const result = await replayed(policy, 0, other)
    await other.stop()
    expect(result.asked_before).toBeGreaterThan(30)
    expect(result).toMatchObject({
      calls: 120,
      asked_after: result.asked_before,
      unguarded: 0,
      newly_denied: 0,
    })
  })

  test('it lists a call that was answered instead, and one whose edit met a switch', async () => {
    const tool = refundTool(upstream.origin, { decisions: ['approve', 'edit', 'reject', 'respond'] })
    const other = await TestGateway.start({ tools: { refund: tool } }, { on })
    await decided(other, 'ines', { order: 'A', amount: 40 }, 'respond', { message: 'It is paid already.' })
    const action = await other.propose('refund', { order: 'B', amount: 45 })
    await setSwitch(other.gateway, { kind: 'approve_each', target: 'refund', by: 'omar' }, true)
    await other.decide('ines', action, 'edit', { arguments: { order: 'B', amount: 4 } })
    const { reasons } = await other.settled(action)
    const { unguarded_calls } = await replayed(below(50), 0, other)
    await other.stop()
    expect(reasons.map(({ kind }) => kind)).toContain('switch')
    expect(unguarded_calls.map(({ was }) => was)).toEqual(['answered', 'edited'])
  })

  test('without a database it fails rather than passes', async () => {
    const file = proposal({})
    const { code, stderr } = await yesonce(['replay', file, '--config', file])
    expect([code, stderr]).toEqual([1, expect.stringContaining('There is no history')])
  })
})
