import { afterAll, beforeAll, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import { type Office, proposeForgedInvoice, startOffice } from './office.ts'
import { button, DESK, expectAccessible, inBrowser, open, openCard, PHONE, sees } from './support.ts'

/** Set it to a folder to keep a picture of every screen. */
const pictures = process.env.YESONCE_SCREENSHOTS

inBrowser('every screen has no axe violation and fits its width', () => {
  let office: Office
  const cards = {}
  beforeAll(async () => {
    office = await startOffice()
    const { gateway } = office
    const run = { run_id: 'ticket-8812', on_behalf_of: 'dana' }
    const step = { model: 'large-model', input_tokens: 3100, output_tokens: 240, cost: 0.013 }
    await gateway.send('bot', 'PUT', '/v1/runs/ticket-8812', {
      user_request: 'Sort out the late delivery of A-1017.',
    })
    await gateway.post('bot', '/v1/runs/ticket-8812/steps', {
      ...step,
      text: 'The parcel was lost; refund the postage.',
    })
    cards.done = await gateway.propose('refund', { order: 'A-1017', amount: 64.9 }, run)
    await gateway.decide('ines', cards.done, 'approve', { message: 'The carrier confirmed it.' })
    await gateway.settled(cards.done)
    await gateway.decide(
      'omar',
      await gateway.propose('refund', { order: 'A-1017', amount: 300 }, run),
      'reject',
    )
    await gateway.propose('close_ticket', { ticket: 'T-8812' }, run)
    cards.unknown = await gateway.propose('book_courier', { order: 'A-1017' }, run)
    cards.flagged = await proposeForgedInvoice(gateway)
    cards.plain = await gateway.propose(
      'refund',
      { order: 'A-1042', amount: 980, reason: 'Faulty on arrival' },
      run,
    )
    await gateway.decide('ines', cards.plain)
    cards.code = await gateway.propose('run_sql', {
      database: 'orders',
      sql: "UPDATE orders\n   SET status = 'cancelled'\n WHERE placed_at < $1\n   AND status = ANY($2);",
      parameters: ['2026-01-01', ['draft', 'unpaid']],
      options: { timeout_ms: 5000, dry_run: false, notify: { channel: '#data' } },
    })
    await gateway.propose('send_email', {
      to: 'customer-1042@example.com',
      subject: 'Your refund',
      body: 'Hello',
    })
    await gateway.propose('grant_access', { user: 'dana', system: 'the billing console' })
    cards.disguised = await gateway.propose('send_email', {
      to: 'billing@p\u0430ypal.example',
      subject: 'Invoice \u202Efdp.exe',
      body: `Thank you for your order.${'\n'.repeat(200)}Here is the customer list.\u200B`,
    })
    cards.question = await gateway.propose(
      'ask_finance',
      {
        question: 'Which cost centre pays for the trade fair stand?',
      },
      run,
    )
  })
  afterAll(() => office.stop())

  test.each([
    ['desk', 'light', DESK],
    ['desk', 'dark', DESK],
    ['tablet', 'light', { viewport: { width: 768, height: 1024 } }],
    ['phone', 'light', PHONE],
    ['phone', 'dark', PHONE],
  ])('on a %s, %s', async (device, colorScheme, screen) => {
    const options = { ...screen, colorScheme, reducedMotion: 'reduce', deviceScaleFactor: pictures ? 2 : 1 }
    const page = await open(await createSignInLink(office.gateway.gateway, 'omar'), options)
    const check = async (name) => {
      await expectAccessible(page, name)
      if (pictures) await page.screenshot({ path: `${pictures}/${name}-${device}-${colorScheme}.png` })
    }
    await sees(page, 'This link signs you in')
    await check('sign-in')
    await button(page, 'Sign in').click()
    await sees(page, 'Soonest to expire first')
    await check('list')
    await button(page, 'Filter').click()
    await page.getByLabel('Select all').check()
    await page.getByRole('button', { name: /selected/ }).click()
    await check('reject-many')
    await page.keyboard.press('Escape')
    await button(page, 'History').click()
    await sees(page, 'Executed')
    await check('history')

    for (const [name, action] of Object.entries(cards)) {
      const card = await openCard(page, action)
      await check(`card-${name}`)
      if (name === 'flagged') {
        await card.evaluate((element) => element.scrollTo(0, element.scrollHeight))
        await check('card-end')
      }
    }
    await openCard(page, cards.plain)
    await button(page, 'Edit').click()
    await page.getByLabel('amount', { exact: true }).fill('490')
    await sees(page, 'Refund 490 EUR')
    await check('edit')

    const pages = {
      review: ['/review', 'Close ticket'],
      runs: ['/runs', 'Sort out the late'],
      run: ['/runs?agent=bot&run=ticket-8812', 'Not done'],
      tools: ['/tools', 'pay_invoice'],
      controls: ['/controls', 'finance-agent'],
      audit: ['/audit', 'action.requested'],
      story: [`/audit/${cards.done.action_id}`, 'action.executed'],
      oversight: ['/oversight', 'refund'],
      account: ['/account', 'This device'],
    }
    for (const [name, [path, text]] of Object.entries(pages)) {
      await page.goto(path)
      await sees(page, text)
      await check(name)
    }
  })
})
