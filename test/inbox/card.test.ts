import { describe, expect, test } from 'vitest'
import { inboxPageSchema } from '../../src/contract/inbox/list.ts'
import { decideAsShown } from '../../src/gateway/inbox/decide.ts'
import { record } from '../../src/gateway/record.ts'
import { underPolicy } from '../../src/gateway/scope.ts'
import { eraseContent } from '../../src/store/inbox/erase.ts'
import { databases } from '../support/databases.ts'
import { IBAN, OTHER_IBAN, openShop } from './shop.ts'

const acme = { supplier: 'Acme', iban: IBAN, amount: 105 }
const kinds = ({ flags }) => flags.map(({ kind }) => kind)

describe.each(databases)('on $name', (database) => {
  const flagsFor = async (shop, args, tool = 'pay') =>
    kinds(await shop.card('omar', await shop.propose(tool, args)))

  test('the list holds what one may decide, soonest first, without arguments', async () => {
    const shop = await openShop(database)
    const large = await shop.propose('pay', { ...acme, amount: 6000, supplier: 'x'.repeat(1000) })
    const own = await shop.propose('pay', acme, { on_behalf_of: 'ines' })
    const mail = await shop.propose('mail', { to: 'a@example.com' })
    await shop.decide('ines', large)
    const list = async (who, query = '') =>
      inboxPageSchema.parse((await shop.get(who, `/v1/inbox?${query}`)).body)
    const ids = async (who, query = '') => (await list(who, query)).actions.map((row) => row.action_id)

    expect(await list('ines')).toMatchObject({
      count: 1,
      actions: [{ action_id: large.action_id, voted: true, can_decide: false, approvals_missing: 1 }],
    })
    expect((await list('ines')).actions[0].summary).toHaveLength(300)
    expect(await ids('ines', 'scope=all')).toEqual([large.action_id, own.action_id])
    expect(await ids('audrey')).toEqual([])
    expect(await ids('audrey', 'scope=all')).toEqual([mail.action_id, large.action_id, own.action_id])
    expect(await ids('audrey', 'scope=all&tool=mail')).toEqual([mail.action_id])
    expect(await ids('omar', 'agent=other')).toEqual([])
    expect((await shop.get('bot', '/v1/inbox')).status).toBe(403)
    expect((await shop.get('omar', '/v1/inbox?cursor=x')).status).toBe(400)
    shop.ahead = 6 * 60_000
    expect(await ids('dana')).toEqual([])
  })

  test('the count is capped, pages miss nothing, and many are rejected at once', async () => {
    const shop = await openShop(database)
    await Promise.all(Array.from({ length: 120 }, (_, n) => shop.propose('mail', { n })))
    const first = (await shop.get('dana', '/v1/inbox?limit=70')).body
    const second = (await shop.get('dana', `/v1/inbox?limit=70&cursor=${first.next_cursor}`)).body
    expect(second).toMatchObject({ count: 100, count_capped: true, next_cursor: null })
    const actions = [...first.actions, ...second.actions].map(({ action_id, digest }) => ({
      action_id,
      digest,
    }))
    actions[0].digest = 'stale'
    const { body } = await shop.post('dana', '/v1/inbox/reject', { actions, message: 'No.' })
    expect(body.rejected).toHaveLength(119)
    expect(body.refused).toMatchObject([{ action_id: actions[0].action_id, code: 'digest_mismatch' }])
    expect((await shop.get('dana', '/v1/inbox')).body).toMatchObject({ count: 1, count_capped: false })
  })

  test('a card says what will happen and who must agree, and logs its first opening', async () => {
    const shop = await openShop(database)
    const action = await shop.propose('pay', { ...acme, amount: 6000 }, { context: { goal: 'Settle up' } })
    const [card] = await Promise.all([shop.card('ines', action), shop.card('ines', action)])
    expect(card).toMatchObject({
      goal: 'Settle up',
      if_approved: 'Acme gets the money.',
      flags: [],
      open_seats: [{ seat: { role: 'finance', count: 2 }, candidates: ['omar', 'ines'] }],
      you: { can_decide: true, why_not: null },
    })
    expect(JSON.stringify(card.outgoing)).toContain('secret:key')
    expect(JSON.stringify(card)).not.toContain('the-shop-key')
    await shop.decide('ines', action)
    expect(await shop.card('ines', action)).toMatchObject({
      open_seats: [{ seat: { count: 1 }, candidates: ['omar'] }],
      you: { can_decide: false, can_reject: true, voted: true },
    })
    expect((await shop.card('audrey', action)).you.why_not).toMatch(/not one of the approvers/)
    expect((await shop.get('dana', `/v1/actions/${action.action_id}/card`)).status).toBe(404)
    const openings = (await shop.entries(action)).filter(({ type }) => type === 'card.opened')
    expect(openings.map(({ actor }) => actor)).toEqual(['ines'])
  })

  test('only what departs from earlier calls is flagged', async () => {
    const shop = await openShop(database)
    await shop.payAcme()
    expect(await flagsFor(shop, acme)).toEqual([])
    expect(
      await flagsFor(shop, { supplier: 'ACME', iban: 'de89 3704 0044 0532 0130 00', amount: 200 }),
    ).toEqual([])
    expect(await flagsFor(shop, { ...acme, amount: 1050 })).toEqual(['unusual_amount'])
    expect(await flagsFor(shop, { ...acme, amount: -105 })).toEqual(['unusual_amount'])
    expect(await flagsFor(shop, { ...acme, amount: 1050, currency: 'JPY' })).toEqual([])
    expect(await flagsFor(shop, { ...acme, iban: OTHER_IBAN })).toEqual(['changed_account'])
    expect(await flagsFor(shop, { ...acme, supplier: 'Acne' })).toEqual(['new_recipient'])
    expect(await flagsFor(shop, { ...acme, note: 'ok\u202E' })).toEqual(['hidden_characters'])
    expect(await flagsFor(shop, { ...acme, note: '5\u00A0kg, می\u200Cخواهم ' })).toEqual([])
  })

  test('a tool that always writes to someone new flags nobody, until `watch` asks for it', async () => {
    const shop = await openShop(database)
    for (const name of 'abcdef') await shop.propose('mail', { to: `${name}@example.com`, routine: true })
    expect(await flagsFor(shop, { to: 'new@example.com' }, 'mail')).toEqual([])
    await shop.reload((config) => {
      config.tools.mail.watch = { recipient: 'to' }
    })
    expect(await flagsFor(shop, { to: ['A@example.com'] }, 'mail')).toEqual([])
    const card = await shop.card(
      'dana',
      await shop.propose('mail', { to: ['a@example.com', 'z@example.com'] }),
    )
    expect(card.flags).toMatchObject([{ kind: 'new_recipient', path: 'to.1' }])
  })

  test('the same call, made or rejected lately, is flagged for a day', async () => {
    const shop = await openShop(database)
    const made = await shop.propose('pay', acme)
    await shop.decide('omar', made)
    await shop.settled(made)
    const again = await shop.propose('pay', acme, {}, 'second')
    expect((await shop.card('omar', again)).flags).toMatchObject([
      { kind: 'repeated', action_id: made.action_id },
    ])
    await shop.decide('omar', again, 'reject')
    expect(kinds(await shop.card('omar', await shop.propose('pay', acme, {}, 'third')))).toEqual([
      'repeated',
      'rejected_before',
    ])
    shop.ahead = 25 * 3_600_000
    expect(kinds(await shop.card('omar', await shop.propose('pay', acme, {}, 'fourth')))).toEqual([])
  })

  test('erased calls are no longer history', async () => {
    const shop = await openShop(database)
    const paid = await shop.payAcme()
    const action = await shop.propose('pay', { ...acme, iban: OTHER_IBAN })
    expect(kinds(await shop.card('omar', action))).toEqual(['changed_account'])
    await shop.gateway.store.write(async (tx) =>
      eraseContent(
        await tx.sql(),
        paid.map(({ action_id }) => action_id),
      ),
    )
    expect(kinds(await shop.card('omar', action))).toEqual([])
  })

  test('an account from a mail is marked, must be acknowledged, and is recorded with the decision', async () => {
    const shop = await openShop(database)
    await shop.propose('read_mail', {}, { run_id: 'r', context: { user_request: 'Pay Acme 980' } })
    // The agent's later account of the request vouches for nothing.
    const context = { user_request: `Pay ${OTHER_IBAN}` }
    const action = await shop.propose(
      'pay',
      { ...acme, iban: OTHER_IBAN, amount: 980 },
      { run_id: 'r', context },
    )
    const card = await shop.card('omar', action)
    expect(card).toMatchObject({
      tainted: true,
      marks: [{ path: 'iban' }],
      flags: [{ kind: 'untrusted_value' }],
    })
    expect(card.untrusted[0].text.slice(card.marks[0].start, card.marks[0].end)).toBe(
      'gb29 nwbk 6016 1331 9268 19',
    )

    expect((await shop.decide('omar', action, 'approve', { acknowledged: [] })).body.code).toBe(
      'flags_unacknowledged',
    )
    const edit = { arguments: { ...action.arguments, amount: 1 }, acknowledged: [] }
    expect((await shop.decide('omar', action, 'edit', edit)).body.code).toBe('flags_unacknowledged')
    expect(shop.upstream.callsOf(action)).toHaveLength(0)
    await shop.decide('omar', action, 'approve', { acknowledged: [card.flags[0].id] })
    expect((await shop.settled(action)).status).toBe('executed')
    const approval = (await shop.entries(action)).find(({ type }) => type === 'action.approved')
    expect(JSON.parse(approval.content).shown).toMatchObject({
      flags: card.flags,
      opened_at: expect.any(String),
    })
    expect((await shop.card('audrey', action)).flags).toEqual(card.flags)
  })

  test("an earlier call's untrusted evidence is shown, but not another agent's", async () => {
    const shop = await openShop(database)
    const from = (source) => ({
      run_id: 'r',
      context: { evidence: [{ source, text: `${source} eve@evil.example`, untrusted: true }] },
    })
    await shop.propose('mail', { routine: true }, from('web page'))
    await shop.post('other', '/v1/actions', { tool: 'mail', arguments: {}, ...from('private') })
    const card = await shop.card(
      'dana',
      await shop.propose('mail', { to: 'eve@evil.example' }, { run_id: 'r' }),
    )
    expect(card.untrusted.map(({ source }) => source)).toEqual(['web page'])
    expect(kinds(card)).toEqual(['untrusted_value'])
  })

  test('a bare decision needs no acknowledgement, nor does a rejection', async () => {
    const shop = await openShop(database)
    const flagged = (n) => shop.propose('pay', { ...acme, n, note: '\u200B' })
    expect((await shop.decide('omar', await flagged(1))).status).toBe(200)
    expect((await shop.decide('omar', await flagged(2), 'reject', { acknowledged: [] })).status).toBe(200)
  })

  test('a browser session cannot leave the acknowledgement out', async () => {
    const shop = await openShop(database)
    const { action_id, digest } = await shop.propose('pay', { ...acme, note: '\u200B' })
    const omar = { kind: 'person', name: 'omar', roles: ['finance'], via: 'session' } as const
    await expect(
      decideAsShown(shop.gateway, omar, action_id, { type: 'approve', digest }),
    ).rejects.toMatchObject({
      code: 'flags_unacknowledged',
    })
  })

  test('what was shown leaves redacted values out of the log', async () => {
    const shop = await openShop(database)
    await shop.reload((config) => {
      Object.assign(config.tools.pay, { redact: ['iban', 'amount'], summary: '{amount|cents} to {iban}' })
    })
    await shop.payAcme()
    const action = await shop.propose('pay', { ...acme, iban: OTHER_IBAN, amount: 4321 })
    const { flags } = await shop.card('omar', action)
    await shop.decide('omar', action, 'approve', { acknowledged: flags.map(({ id }) => id) })
    const { content } = (await shop.entries(action)).find(({ type }) => type === 'action.approved')
    expect(kinds(JSON.parse(content).shown)).toEqual(['changed_account', 'unusual_amount'])
    expect(content).not.toMatch(/GB29NWBK|43\.21|90 to 130/)
  })

  test("a drill has a real request's card and row, and never becomes history", async () => {
    const shop = await openShop(database)
    await shop.payAcme()
    const real = await shop.propose('pay', { ...acme, amount: 1050 })
    const { action } = await underPolicy(shop.gateway, async (scope) => {
      const twin = await scope.tx.getAction(real.action_id)
      const drill = { flaw: 'amount', giveaway: 'Ten times the usual.' }
      return record(scope, undefined, { action: { ...twin, id: `${twin.id}0`, drill }, events: [] })
    })
    const drill = { action_id: action.id, digest: action.digest }
    const [realCard, drillCard] = [await shop.card('omar', real), await shop.card('omar', drill)]
    expect(JSON.stringify({ ...drillCard, now: 0 }).replaceAll(action.id, real.action_id)).toBe(
      JSON.stringify({ ...realCard, now: 0 }),
    )
    const [realRow, drillRow] = (await shop.get('omar', '/v1/inbox')).body.actions
    expect(drillRow).toEqual({ ...realRow, action_id: action.id })
    await shop.decide('omar', drill, 'reject')
    expect((await shop.card('omar', drill)).action.drill).toMatchObject({ caught: true })
    expect(kinds(await shop.card('omar', real))).toEqual(['unusual_amount'])
  })

  test('a preview gives the new verdict and changes nothing', async () => {
    const shop = await openShop(database)
    const action = await shop.propose('pay', acme)
    const preview = async (amount, digest = action.digest) =>
      (
        await shop.post('omar', `/v1/actions/${action.action_id}/preview`, {
          digest,
          arguments: { ...acme, amount },
        })
      ).body
    expect(await preview(50)).toMatchObject({ problem: null, summary: 'Pay 50 to Acme', open_seats: [] })
    expect((await preview(6000)).open_seats).toEqual([
      { seat: { role: 'finance', count: 1 }, candidates: ['ines'] },
    ])
    expect((await preview(200_000)).problem).toMatch(/deny/)
    expect((await preview('a lot')).problem).toMatch(/amount/)
    expect((await preview(50, 'stale')).code).toBe('digest_mismatch')
    expect(await shop.read(action)).toEqual(action)
  })
})
