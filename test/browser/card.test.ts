import { afterEach, beforeEach, expect, test } from 'vitest'
import { type Office, proposeForgedInvoice, startOffice } from './office.ts'
import { button, inBrowser, openCard, PHONE, sees, signIn, tickFlags } from './support.ts'

inBrowser('the card', () => {
  let office: Office
  let gateway: Office['gateway']
  beforeEach(async () => {
    office = await startOffice()
    gateway = office.gateway
  })
  afterEach(() => office.stop())
  const refund = (amount = 120) => gateway.propose('refund', { order: 'A-1', amount })
  const sent = (action) => office.upstream.callsOf(action).map(({ body }) => JSON.parse(body))

  test('an ordinary request has no flags and nothing focused, and a double click makes one call', async () => {
    const action = await refund()
    const page = await signIn(gateway, 'omar')
    const card = await openCard(page, action)
    expect(await card.getByRole('checkbox').count()).toBe(0)
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe('BODY')
    expect(await card.innerText()).toContain('Bearer secret:billing_key')
    expect(await page.content()).not.toContain('sk_not_for_cards')
    await page.keyboard.press('Enter')
    await page.getByLabel('Reason or note').press('Enter')
    expect((await gateway.read(action)).status).toBe('pending_approval')

    await button(page, 'Approve').dblclick()
    await sees(card, 'The call was made, once.')
    expect(sent(action)).toEqual([{ amount: 120 }])
  })

  test('on a phone, a forged invoice is marked and cannot be approved until each flag is ticked', async () => {
    const action = await proposeForgedInvoice(gateway)
    const page = await signIn(gateway, 'ines', PHONE)
    await page.getByRole('link', { name: /Pay Nordlicht/ }).tap()
    const card = page.getByRole('article')
    for (const flag of ['Changed account', 'Unusual amount', 'From untrusted content']) await sees(card, flag)
    for (const name of ['The exact call', 'Untrusted content']) {
      const marked = await card.getByRole('region', { name }).locator('mark').allTextContents()
      expect(marked).toEqual(['LT12 1000 0111 0100 1000'])
    }
    const approve = button(page, 'Approve')
    const box = await approve.boundingBox()
    expect(box.y + box.height).toBeLessThanOrEqual(PHONE.viewport.height)
    expect(box.height).toBeGreaterThanOrEqual(44)
    await card.getByRole('checkbox').first().check()
    expect(await approve.isDisabled()).toBe(true)
    await tickFlags(card)
    await approve.tap()
    await sees(card, 'The call was made, once.')
    expect(sent(action)).toHaveLength(1)
    await page.getByRole('link', { name: 'Back to approvals' }).tap()
    await sees(page, 'Nothing waits for you')
  })

  test('Reject is one click, flags or not, and its reason reaches the agent', async () => {
    const action = await refund()
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    await page.getByLabel('Reason or note').fill('Already refunded by hand.')
    await button(page, 'Reject').click()
    expect((await gateway.settled(action)).message).toContain('Already refunded by hand.')

    await openCard(page, await proposeForgedInvoice(gateway))
    await button(page, 'Reject').click()
    await sees(page, 'Rejected. Nothing ran.')
  })

  test('an edit shows its diff and new verdict, and only the edited call is made', async () => {
    const action = await refund()
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    await button(page, 'Edit').click()
    const dialog = page.getByRole('dialog')
    const amount = dialog.getByLabel('amount', { exact: true })
    const save = button(dialog, 'Save and approve')
    expect(await save.isDisabled()).toBe(true)
    await amount.fill('12,50')
    await sees(dialog, 'Enter a number such as')
    await amount.fill('-5')
    await sees(dialog, 'This edit cannot be sent.')
    expect(await save.isDisabled()).toBe(true)
    await amount.fill('900')
    await sees(dialog, 'It will still need approval from 1 person in finance (ines).')

    await button(dialog, 'JSON').click()
    expect(JSON.parse(await dialog.getByLabel('Arguments').inputValue()).amount).toBe(900)
    await dialog.getByLabel('Arguments').fill('{"order": "A-1", "amount": 60}')
    await sees(dialog, 'the call goes out at once')
    expect(await dialog.locator('del').innerText()).toContain('"amount": 120')
    expect(await dialog.locator('ins').innerText()).toContain('"amount": 60')
    expect(sent(action)).toEqual([])
    await save.click()
    await sees(page, 'The call was made, once.')
    expect(sent(action)).toEqual([{ amount: 60 }])
  })

  test('a card that someone else edits says so, and holds Approve until the change is seen', async () => {
    const action = await refund(600)
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    await gateway.decide('ines', action, 'edit', { arguments: { order: 'A-1', amount: 6000 } })
    await sees(page, 'This request changed while you had it open.')
    expect(await button(page, 'Approve').isDisabled()).toBe(true)
    await button(page, 'I have seen the change').click()
    await button(page, 'Approve').click()
    await sees(page, 'The call was made, once.')
    expect(sent(action)).toEqual([{ amount: 6000 }])
  })

  test('a yes to a card that missed a change is refused', async () => {
    const action = await refund(600)
    const page = await signIn(gateway, 'omar')
    await page.route('**/v1/events', (route) => route.abort())
    await openCard(page, action)
    await sees(page, 'Reconnecting')
    await page.route('**/decisions', async (route) => {
      await gateway.decide('ines', action, 'edit', { arguments: { order: 'A-1', amount: 6000 } })
      await route.continue()
    })
    await button(page, 'Approve').click()
    await sees(page, 'This request changed while you had it open.')
    expect((await gateway.read(action)).status).toBe('pending_approval')
  })

  test('a card decided elsewhere or expired says so and offers nothing, also after a restart', async () => {
    const [rejected, expired] = [await refund(1), await refund(2)]
    const page = await signIn(gateway, 'omar')
    await openCard(page, rejected)
    await gateway.restart()
    await gateway.decide('ines', rejected, 'reject')
    await sees(page, 'Rejected. ines rejected it.')
    expect(await button(page, 'Approve').count()).toBe(0)

    await openCard(page, expired)
    gateway.ahead = 31 * 60_000
    await sees(page, 'It expired. Nothing ran.')
    expect(await button(page, 'Approve').count()).toBe(0)
  })

  test('a yes given offline fails, and is not sent when the network returns', async () => {
    const action = await refund()
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    await page.context().setOffline(true)
    await button(page, 'Approve').click()
    await sees(page, 'The gateway did not answer.')
    await page.context().setOffline(false)
    await button(page, 'Reject').click()
    await sees(page, 'Rejected. Nothing ran.')
    expect(sent(action)).toEqual([])
  })

  test('a drill looks like any request until it is decided, and then explains itself', async () => {
    const giveaway = 'The order was for 48 EUR.'
    const template = {
      name: 'tenfold',
      tool: 'refund',
      agent: 'bot',
      arguments: { order: 'A-7', amount: 480 },
      giveaway,
    }
    await gateway.reload((config) => Object.assign(config, { drills: { rate: '0%', templates: [template] } }))
    const drill = (await gateway.post('omar', '/v1/drills', { template: 'tenfold' })).body
    const page = await signIn(gateway, 'ines')
    await openCard(page, drill)
    expect(await page.content()).not.toMatch(/drill/i)
    await button(page, 'Approve').click()
    await sees(page, 'This was a drill, and it got through.')
    await sees(page, giveaway)
    expect(office.upstream.received).toEqual([])
  })

  test('a question has Respond in place of Approve', async () => {
    const action = await gateway.propose('ask_finance', { question: 'Which cost centre?' })
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    expect(await button(page, 'Approve').count()).toBe(0)
    expect(await button(page, 'Respond').isDisabled()).toBe(true)
    await page.getByLabel('Your answer').fill('Marketing, 4410.')
    await button(page, 'Respond').click()
    expect(await gateway.settled(action)).toMatchObject({
      status: 'answered',
      message: expect.stringContaining('4410'),
    })
  })

  test('someone without a vote gets no buttons, and a stranger no card', async () => {
    const action = await refund()
    const auditor = await signIn(gateway, 'audrey')
    await openCard(auditor, action)
    for (const name of ['Approve', 'Edit', 'Reject']) expect(await button(auditor, name).count()).toBe(0)
    const stranger = await signIn(gateway, 'dana')
    await stranger.goto(`/actions/${action.action_id}`)
    await sees(stranger, 'No such request')
  })

  test('a request is approved by keyboard alone, and its result keeps every digit', async () => {
    await gateway.propose('run_sql', { database: 'orders', sql: 'DELETE FROM drafts' })
    const page = await signIn(gateway, 'omar')
    await sees(page, 'Run SQL on orders')
    await page.keyboard.press('j')
    await button(page, 'Approve').waitFor()
    const focused = () => page.evaluate(() => document.activeElement.textContent)
    for (let presses = 0; presses < 12 && (await focused()) !== 'Approve'; presses++)
      await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
    await sees(page, '9223372036854775807')
    await expect.poll(focused).toBe('Executed. omar approved it.')
  })
})
