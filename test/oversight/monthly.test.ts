import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { demoScenario } from '../../demo/month.ts'
import { monthlyReviewSchema } from '../../src/contract/oversight.ts'
import { DAY, monthOf as monthOfTime } from '../../src/oversight/period.ts'
import { sendReviewIfDue } from '../../src/oversight/review/send.ts'
import { delivered, gated, startWithMail } from '../notify/support.ts'
import { TestGateway } from '../support/gateway.ts'
import { PATIENT, startSimulated } from './office.ts'

const monthOf = async (gateway: TestGateway, who = 'omar', month = 'last') =>
  monthlyReviewSchema.parse((await gateway.get(who, `/v1/oversight/months/${month}`)).body)

describe('the monthly review of a simulated team', { timeout: 180_000 }, () => {
  const month = '2025-11'
  const path = `/v1/oversight/months/${month}`
  let gateway: TestGateway
  beforeAll(async () => {
    gateway = await startSimulated({ ...demoScenario(Date.parse('2025-12-05')), lookupsPerDay: 2 })
  }, 180_000)
  afterAll(() => gateway.stop())

  test('an owner signs off what they read, and the log keeps it', async () => {
    const { digest } = await monthOf(gateway, 'dana', month)
    expect((await gateway.post('ines', `${path}/sign-off`, { digest })).status).toBe(403)
    expect((await gateway.post('dana', `${path}/sign-off`, { digest: 'older' })).body.code).toBe(
      'digest_mismatch',
    )
    const current = new Date().toISOString().slice(0, 7)
    expect((await gateway.post('dana', `/v1/oversight/months/${current}/sign-off`, { digest })).status).toBe(
      400,
    )
    for (const _again of [1, 2]) await gateway.post('dana', `${path}/sign-off`, { digest, message: 'Read.' })
    expect((await monthOf(gateway, 'audrey', month)).sign_offs).toMatchObject([{ by: 'dana', digest }])
    const entries = (await gateway.entries()).filter(({ type }) => type === 'report.signed_off')
    expect(entries).toMatchObject([
      { actor: 'dana', facts: expect.stringContaining(digest), content: '{"message":"Read."}' },
    ])
  })

  test('the command prints it, and writes one file that loads nothing', async () => {
    const { stdout } = await gateway.cli(['report', '--month', month])
    for (const part of [
      'Simulated data',
      'simulated-dee: Always approves',
      'simulated_email  simulated-ada  2025-06-30',
      'Replay:',
      '\n    tools:\n      simulated_refund:\n        rules:\n',
    ])
      expect(stdout).toContain(part)
    const file = join(gateway.folder, 'review.html')
    await gateway.cli(['report', '--month', month, '--html', file])
    expect(readFileSync(file, 'utf8')).toMatch(/Simulated data.*<svg.*Advice/s)
    expect(readFileSync(file, 'utf8')).not.toMatch(/<script|src=|href=|url\(/)
    expect(
      JSON.parse((await gateway.cli(['report', '--since', '2025-11-01', '--json'])).stdout).reviewers,
    ).toHaveLength(5)
    expect((await gateway.cli(['report', '--since', 'lately'])).stderr).toContain('an age such as 90d')
  })

  test('it suggests a threshold where people read, holds it back where they did not, and changes nothing', async () => {
    const { advice } = await monthOf(gateway, 'dana', month)
    const about = (tool) => advice.find((one) => one.tool === tool)
    expect(about('simulated_credit')).toMatchObject({ kind: 'hold', yaml: null })
    expect(JSON.stringify(advice)).not.toMatch(/simulated-(cy|dee)/)
    const { kind, yaml, replay } = about('simulated_refund')
    expect([kind, replay.unguarded]).toEqual(['threshold', 0])
    expect(replay.asked_after).toBeLessThan(replay.asked_before - 50)

    const ask = async (amount) => (await gateway.propose('simulated_refund', { order: 'A', amount })).status
    expect(await ask(5)).toBe('pending_approval')
    await gateway.reload((config) =>
      Object.assign(config.tools.simulated_refund, parse(yaml).tools.simulated_refund),
    )
    expect([await ask(6), await ask(-6), await ask(900)]).toEqual([
      'approved',
      'pending_approval',
      'pending_approval',
    ])
    expect((await monthOf(gateway, 'dana', month)).advice.map(({ tool }) => tool)).not.toContain(
      'simulated_refund',
    )
  })
})

test("an incident brings advice to gate the tool, and an agent's tool name stays text", {
  timeout: 60_000,
}, async () => {
  const gateway = await TestGateway.start({
    tools: { '*': { caller: true, approval: 'none', reason: 'Harmless.' } },
  })
  const tool = '<img src=x onerror=alert(1)>'
  const action = await gateway.propose(tool)
  const flag = (who, message = 'It deleted a folder.') =>
    gateway.post(who, `/v1/actions/${action.action_id}/incident`, { message })
  expect((await flag('omar')).body.code).toBe('not_pending')
  await gateway.post('bot', `/v1/actions/${action.action_id}/claim`, { arguments: {} })
  expect([
    (await flag('ines')).status,
    (await flag('omar', ' ')).status,
    (await flag('omar')).status,
  ]).toEqual([404, 400, 200])
  const month = action.created_at.slice(0, 7)
  const { advice } = await monthOf(gateway, 'omar', month)
  const { text } = await gateway.get('omar', `/v1/oversight/months/${month}?format=html`)
  await gateway.stop()
  expect(advice).toMatchObject([{ kind: 'gate', tool }])
  expect(parse(advice[0].yaml).tools[tool].approval).toBe('before_call')
  expect(text).toContain('&#60;img')
  expect(text).not.toContain('<img')
})

test("last month's review goes to the owners once, without anyone's own figures", {
  timeout: 120_000,
}, async () => {
  const { mailbox, test: gateway } = await startWithMail({ tools: { pay: gated({ owner: 'ines' }) } })
  const action = await gateway.propose('pay', { order: 1 })
  await gateway.decide('omar', action, 'reject')
  const month = action.created_at.slice(0, 7)
  gateway.ahead = monthOfTime('last', Date.parse(month) + 40 * DAY).until + DAY - Date.now()
  const reviews = () => mailbox.mails.filter(({ subject }) => subject.includes(`review of ${month}`))
  await gateway.restart()
  await expect.poll(reviews, PATIENT).toHaveLength(2)
  await gateway.restart()
  await sendReviewIfDue(gateway.gateway)
  await delivered(gateway)
  expect(
    reviews()
      .flatMap(({ recipients }) => recipients)
      .sort(),
  ).toEqual(['dana@example.com', 'ines@example.com'])
  const file = reviews()[0].attachments[0].content.toString()
  expect(file).toContain(`Oversight review of ${month}`)
  expect(file).not.toContain('omar')
})
