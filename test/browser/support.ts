import axe from 'axe-core'
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import type { TestGateway } from '../support/gateway.ts'
import { chromiumPath } from './chromium.ts'

export const DESK = { viewport: { width: 1360, height: 900 } }
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true }

let browser: Browser
/** Script errors, policy violations, dialogs and requests to other origins, in any page of the test. */
let faults: string[] = []

/** A suite in real Chromium. Every test also fails on any of `faults`. */
export function inBrowser(name: string, suite: () => void) {
  describe.skipIf(!chromiumPath)(name, { timeout: 360_000 }, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: chromiumPath })
    })
    afterAll(() => browser.close())
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()))
      const found = faults
      faults = []
      expect(found).toEqual([])
    })
    suite()
  })
}

/** Opens `url` in a browser profile of its own. */
export async function open(url: string, options: BrowserContextOptions = DESK) {
  const { origin } = new URL(url)
  const context = await browser.newContext({ baseURL: origin, locale: 'en-GB', ...options })
  context.setDefaultTimeout(Number(process.env.YESONCE_TEST_PATIENCE ?? 60_000))
  context.on('weberror', (error) => faults.push(String(error.error())))
  context.on('dialog', (dialog) => faults.push(`Dialog: ${dialog.message()}`))
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`Outside request: ${request.url()}`)
  })
  context.on('console', (message) => {
    // Refusals by the gateway are logged so too, and tests provoke them.
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text())
  })
  const page = await context.newPage()
  await page.goto(url)
  return page
}

export const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true })

export async function followLink(link: string, options?: BrowserContextOptions) {
  const page = await open(link, options)
  await button(page, 'Sign in').click()
  await page.getByRole('heading', { name: 'Approvals' }).waitFor()
  return page
}

export async function signIn(test: TestGateway, person: string, options?: BrowserContextOptions) {
  return followLink(await createSignInLink(test.gateway, person), options)
}

export async function openCard(page: Page, action: { action_id: string }) {
  await page.goto(`/actions/${action.action_id}`)
  const card = page.getByRole('article')
  await card.waitFor()
  return card
}

/** Waits until the text is on screen. */
export function sees(within: Page | Locator, text: string | RegExp) {
  return within.getByText(text).filter({ visible: true }).first().waitFor()
}

export async function tickFlags(within: Locator) {
  for (const box of await within.getByRole('checkbox').all()) await box.check()
}

/** Resolves to a function that unplugs it. */
export async function addAuthenticator(page: Page) {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('WebAuthn.enable')
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  })
  return () => devtools.send('WebAuthn.removeVirtualAuthenticator', { authenticatorId })
}

/** No axe violation, and nothing that runs off the side of the screen. */
export async function expectAccessible(page: Page, name: string) {
  await page.locator('.skeleton').first().waitFor({ state: 'detached' })
  await page.evaluate(axe.source)
  const problems = await page.evaluate(async () => {
    const { violations } = await window.axe.run()
    const frames = [
      ...document.querySelectorAll('html, .content, .card-scroll, .card-bar, .list-scroll, .toolbar, dialog'),
    ]
    return [
      ...violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`),
      ),
      ...frames
        .filter((frame) => frame.scrollWidth > frame.clientWidth)
        .map((frame) => `Overflow: ${frame.className}`),
    ]
  })
  expect.soft(problems, name).toEqual([])
}
