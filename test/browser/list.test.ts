import { afterEach, beforeEach, expect, test } from 'vitest'
import { type Office, startOffice } from './office.ts'
import { button, DESK, inBrowser, PHONE, sees, signIn } from './support.ts'

inBrowser('the list of approvals', () => {
  let office: Office
  let gateway: Office['gateway']
  beforeEach(async () => {
    office = await startOffice()
    gateway = office.gateway
  })
  afterEach(() => office.stop())
  const summaries = (page) => page.locator('.request-summary').allTextContents()
  const mail = (to) => gateway.propose('send_email', { to })
  const refund = () => gateway.propose('refund', { order: 'A-1', amount: 70 })

  test('it fills live over one stream, soonest expiry first, and the title counts', async () => {
    const page = await signIn(gateway, 'omar')
    const streams = []
    page.on('request', (request) => request.url().includes('/v1/events') && streams.push(request))
    await page.reload()
    await sees(page, 'Nothing waits for you')
    await page.mouse.move(0, 0)
    await mail('a@example.com')
    await refund()
    await expect.poll(() => summaries(page)).toEqual(['Refund 70 EUR on order A-1', 'Email a@example.com'])
    await expect.poll(() => page.title()).toBe('(2) Approvals · yesonce')

    await button(page, 'Filter').click()
    await page.getByLabel('Filter by tool').selectOption('send_email')
    await expect.poll(() => summaries(page)).toEqual(['Email a@example.com'])
    await page.getByLabel('Filter by agent').selectOption('finance-agent')
    await button(page, 'Clear filters').click()
    await page.getByRole('link', { name: /Refund 70/ }).click()
    await page.getByRole('link', { name: 'Runs' }).click()
    await sees(page, 'No runs yet')
    expect(streams).toHaveLength(1)
  })

  test.each([
    ['the pointer', DESK],
    ['a finger', PHONE],
  ])('nothing moves under %s when requests come and go', async (_name, screen) => {
    const first = await mail('a@example.com')
    await mail('b@example.com')
    const page = await signIn(gateway, 'omar', screen)
    const row = page.getByRole('link', { name: /b@example.com/ })
    await (screen === DESK ? row.hover() : row.waitFor())
    const place = await row.boundingBox()
    await refund()
    await sees(page, 'Refund 70')
    expect(await row.boundingBox()).toEqual(place)
    await gateway.decide('ines', first, 'reject')
    await sees(page, 'No longer listed')
    expect(await row.boundingBox()).toEqual(place)

    // The list sorts itself once the pointer leaves it; a finger has to ask.
    await (screen === DESK ? page.mouse.move(0, 0) : page.getByRole('button', { name: 'Sort again' }).click())
    await expect.poll(() => summaries(page)).toEqual(['Refund 70 EUR on order A-1', 'Email b@example.com'])
  })

  test('a request that arrives while the list first loads is not missed', async () => {
    const page = await signIn(gateway, 'omar')
    await sees(page, 'Nothing waits for you')
    // The list is read, then the request is made, then the stream opens, and only then does the list arrive.
    const opened = page.waitForResponse(/\/v1\/events/).then(() => page.waitForTimeout(500))
    const made = new Promise((resolve) => {
      page.route(/\/v1\/inbox\b/, async (route) => {
        const response = await route.fetch()
        resolve(undefined)
        await opened
        await route.fulfill({ response })
      })
    })
      .then(() => page.waitForTimeout(300))
      .then(refund)
    await page.route(/\/v1\/events/, (route) => made.then(() => route.continue()))
    await page.reload()
    await opened
    // Sooner than the poll, which would also find it.
    await expect.poll(() => summaries(page), { timeout: 10_000 }).toEqual(['Refund 70 EUR on order A-1'])
    await page.unrouteAll({ behavior: 'ignoreErrors' })
  })

  test('many can be rejected at once, never one that came after the selection, and none approved', async () => {
    const chosen = [await mail('a@example.com'), await mail('b@example.com')]
    const page = await signIn(gateway, 'omar')
    await page.getByLabel('Select all').check()
    const late = await refund()
    await sees(page, 'Refund 70')
    expect(await page.getByRole('button', { name: /approve/i }).count()).toBe(0)
    await button(page, 'Reject 2 selected').click()
    await page.getByLabel('Reason for the agents').fill('Wrong campaign.')
    await button(page, 'Reject them').click()
    for (const action of chosen) expect((await gateway.settled(action)).message).toContain('Wrong campaign.')
    expect((await gateway.read(late)).status).toBe('pending_approval')

    await button(page, 'History').click()
    await expect.poll(() => page.getByText('Rejected', { exact: true }).count()).toBe(2)
  })
})
