import { expect, it } from 'vitest'
import { wordsOf } from './slack-server.ts'
import { delivered, gated, startWithAll, verified } from './support.ts'

const context = { evidence: [{ source: 'ticket', text: 'Order 1, please.' }] }
const template = {
  name: 'odd',
  tool: 'pay',
  arguments: { order: 1 },
  context,
  giveaway: 'There is no order 1.',
}

async function start(pay: object, drills: object) {
  const all = await startWithAll({ tools: { pay: gated(pay) }, drills: { rate: '0%', ...drills } })
  const drill = async () => {
    const started = await all.test.post('omar', '/v1/drills', {})
    expect(started.status, started.text).toBe(200)
    await delivered(all.test)
    return all.test.gateway.store.getAction(started.body.action_id)
  }
  return { ...all, drill }
}

it('shows a drill like any request, then says what it was, and tells no webhook or requester', async () => {
  const { test, slack, mailbox, at, drill } = await start(
    { approvers: { person: 'ines' } },
    { templates: [template], from_history: false },
  )
  const real = await test.propose('pay', { order: 1 }, { on_behalf_of: 'dana', context })
  await delivered(test)
  const { id, digest, requester } = await drill()
  expect(requester.name).toBe('dana')
  const unnamed = (text: string) => text.replace(/act_\w+|date\^\d+|\d{4}-\d\d-\d\d \d\d:\d\d/g, '')
  for (const pair of [
    mailbox.mails.map(({ html }) => html),
    slack.messages.map(wordsOf),
    at('/teams').map(({ body }) => body),
  ]) {
    expect(pair).toHaveLength(2)
    expect(unnamed(pair[1])).toBe(unnamed(pair[0]))
  }

  await test.decide('ines', { action_id: id, digest }, 'reject')
  await delivered(test)
  for (const text of [mailbox.to('ines')[2].text, wordsOf(slack.messages[1]), at('/teams')[2].body]) {
    expect(text).toMatch(/This was a drill[\s\S]*caught[\s\S]*no order 1/)
  }
  expect(mailbox.to('dana')).toEqual([])
  expect(verified(at('/hook')).map(({ data }) => data.action_id)).toEqual([real.action_id])
})

it('lets a drill be passed up to its supposed requester like any request, and keeps it from them', async () => {
  const { test, mailbox, drill } = await start(
    { approvers: { person: 'ines' } },
    { templates: [template], from_history: false },
  )
  await test.reload((config) => {
    config.people.ines.manager = 'dana'
  })
  const real = await test.propose('pay', { order: 1 }, { on_behalf_of: 'dana' })
  const { id } = await drill()
  const routing = async (id: string) => (await test.get('ines', `/v1/actions/${id}/routing`)).body
  expect(await routing(id)).toEqual(await routing(real.action_id))

  expect((await test.post('ines', `/v1/actions/${id}/pass-up`, { note: 'Odd.' })).status).toBe(200)
  await delivered(test)
  expect(mailbox.to('dana')).toEqual([])
  expect((await test.get('dana', `/v1/actions/${id}`)).status).toBe(404)
})

it("keeps the real request's redacted value out of a drill that replaced it", async () => {
  const { test, slack, drill } = await start({ redact: ['amount'], approvers: { person: 'ines' } }, {})
  // With the value in the goal and no evidence, the one fair flaw is to change the amount.
  const real = await test.propose(
    'pay',
    { order: 'A', amount: 4815.16 },
    { context: { goal: 'Pay 4815.16.' } },
  )
  await test.decide('ines', real)
  await test.post('bot', `/v1/actions/${real.action_id}/claim`, { arguments: real.arguments })
  await test.post('bot', `/v1/actions/${real.action_id}/result`, { status: 'executed', result: {} })
  const { id, arguments: args } = await drill()
  expect(args.amount).toBe(48151.6)
  expect(wordsOf(slack.messages.at(-1))).toContain('Its goal: "Pay [redacted:')
  expect(JSON.stringify([slack.messages, await test.entries({ action_id: id })])).not.toContain('4815.16')
})
