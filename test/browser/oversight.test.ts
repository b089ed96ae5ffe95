import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { demoScenario } from '../../demo/month.ts'
import { PATIENT, startSimulated, ticket } from '../oversight/office.ts'
import type { TestGateway } from '../support/gateway.ts'
import { button, DESK, expectAccessible, inBrowser, PHONE, sees, signIn } from './support.ts'

/** Set it to a folder to keep a picture of every screen. */
const pictures = process.env.YESONCE_SCREENSHOTS

inBrowser('the Oversight page', () => {
  let gateway: TestGateway
  beforeAll(async () => {
    const refund = {
      caller: true,
      approval: 'before_call',
      reason: 'Moves money.',
      summary: 'Refund {amount} EUR on {order}',
    }
    const tools = { refund: { ...refund, approvers: { role: 'finance' }, second_review: '100%' } }
    gateway = await startSimulated(demoScenario(Date.now()), undefined, { tools })
    const action = await gateway.propose('refund', { order: '<b>A-1</b>', amount: 90 }, ticket(90))
    await gateway.decide('ines', action, 'approve', { message: 'A private note.' })
    await gateway.post('bot', `/v1/actions/${action.action_id}/claim`, { arguments: action.arguments })
    await vi.waitUntil(async () => (await gateway.get('omar', '/v1/second-reviews')).body.count, PATIENT)
  }, 180_000)
  afterAll(() => gateway.stop())

  test.each([
    ['desk', 'light', DESK],
    ['desk', 'dark', DESK],
    ['phone', 'light', PHONE],
    ['phone', 'dark', PHONE],
  ])('has no axe violation and fits a %s, %s', async (device, colorScheme, screen) => {
    const page = await signIn(gateway, 'omar', { ...screen, colorScheme, reducedMotion: 'reduce' })
    const screens = {
      oversight: ['/oversight', 'Always approves'],
      month: ['/oversight/months/last', 'Keep asking about simulated_credit'],
      second: ['/oversight/second-reviews', 'Refund 90 EUR on <b>A-1</b>'],
    }
    for (const [name, [path, text]] of Object.entries(screens)) {
      await page.goto(path)
      await sees(page, text)
      if (name !== 'second') await sees(page, 'Simulated data')
      await expectAccessible(page, name)
      if (!pictures) continue
      const height = await page.locator('.page').evaluate((element) => element.scrollHeight)
      await page.setViewportSize({ ...screen.viewport, height: height + 120 })
      await page.screenshot({ path: `${pictures}/${name}-${device}-${colorScheme}.png` })
      await page.setViewportSize(screen.viewport)
    }
  })

  test('the downloaded review stands alone', async () => {
    const page = await signIn(gateway, 'omar')
    const { text } = await gateway.get('omar', '/v1/oversight/months/last?format=html')
    await page.goto('about:blank')
    await page.setContent(text)
    await sees(page, 'Simulated data')
    await expectAccessible(page, 'file')
    if (pictures) await page.screenshot({ path: `${pictures}/review-file.png`, fullPage: true })
  })

  test('a reviewer sees their own figures alone', async () => {
    const page = await signIn(gateway, 'simulated-ada')
    await page.goto('/oversight')
    await sees(page, 'Your decisions')
    expect(await page.getByRole('main').innerText()).not.toContain('simulated-dee')
    expect(await button(page, 'Start a drill').count()).toBe(0)
  })

  test('an admin gives a second review, signs off the month and starts a drill', async () => {
    const page = await signIn(gateway, 'omar')
    await page.goto('/oversight/second-reviews')
    await button(page, 'I would not').click()
    await page.getByRole('link', { name: 'See the first review' }).click()
    await sees(page, 'A private note.')
    await page.goto('/oversight/months/last')
    await button(page, 'Sign off').click()
    await sees(page, /signed off on/)
    await button(page, 'Start a drill').click()
    await sees(page, 'A drill waits')
  })
})
