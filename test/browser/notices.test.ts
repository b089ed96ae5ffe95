import { createECDH, randomBytes } from 'node:crypto'
import { afterEach, expect, test } from 'vitest'
import { post, TestGateway } from '../support/gateway.ts'
import { startUpstream } from '../support/upstream.ts'
import { button, expectAccessible, inBrowser, openCard, sees, signIn } from './support.ts'

inBrowser('reaching people', () => {
  let gateway: TestGateway
  let upstream: Awaited<ReturnType<typeof startUpstream>>
  afterEach(async () => {
    await gateway.stop()
    upstream.stop()
  })

  async function start(channels: (origin: string) => object = () => ({})) {
    let down = true
    upstream = await startUpstream({ '/hook': (response) => response.writeHead(down ? 503 : 200).end() })
    const config = {
      secrets: { key: { env: 'KEY' } },
      tools: {
        refund: post(`${upstream.origin}/refunds`, 'before_call', { approvers: { role: 'support' } }),
      },
      channels: channels(upstream.origin),
    }
    gateway = await TestGateway.start(config, { env: { KEY: randomBytes(32).toString('base64') } })
    return () => {
      down = false
    }
  }

  test('a reviewer sees their turn, passes the request up with a note, and goes away', async () => {
    await start()
    const action = await gateway.propose('refund')
    const page = await signIn(gateway, 'dana')
    await sees(page, 'Your turn')
    await openCard(page, action)
    await button(page, 'Pass up').click()
    await page.getByLabel('What should they know?').fill('The customer is my cousin.')
    await button(page, 'Pass it up').click()
    await sees(await openCard(await signIn(gateway, 'omar'), action), 'The customer is my cousin.')

    await page.goto('/account')
    await page.getByLabel('Until').fill('2099-01-01T09:00')
    await page.getByLabel('Delegate').selectOption('ines')
    await button(page, 'Mark me away').click()
    await sees(page, 'ines takes your turns.')
    await button(page, 'I am back').click()
    await button(page, 'Mark me away').waitFor()
    expect((await gateway.get('dana', '/v1/away')).body.away).toBeNull()
  })

  test('a failing channel shows, and an admin sends its notices again', async () => {
    const repair = await start((origin) => ({
      erp: { webhook: { url: `${origin}/hook`, secret: 'secret:key' } },
    }))
    await gateway.propose('refund')
    await expect.poll(async () => (await gateway.get('omar', '/v1/channels')).body.failures).not.toEqual([])
    const page = await signIn(gateway, 'omar')
    await sees(page, 'Some notices have not arrived through erp.')
    await page.getByRole('link', { name: 'See why' }).click()
    await sees(page.getByRole('table'), '503')
    await expectAccessible(page, 'failing channel')
    await page.route('**/retry', (route) => {
      repair()
      return route.continue()
    })
    await button(page, 'Retry now').click()
    await sees(page, 'No failures')
  })

  test('the inbox can be installed, subscribes to push, and its worker shows what is pushed', async () => {
    await start((origin) => ({
      phone: { push: { private_key: 'secret:key', contact: 'ops@example.com', origins: [origin] } },
    }))
    const page = await signIn(gateway, 'dana', { permissions: ['notifications'] })
    const devtools = await page.context().newCDPSession(page)
    const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors')
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([])

    // A real subscription would call the browser vendor's push service, so the upstream stands in for it.
    const keys = {
      p256dh: createECDH('prime256v1').generateKeys('base64url'),
      auth: randomBytes(16).toString('base64url'),
    }
    await page.addInitScript(
      (json) => {
        let subscription = null
        PushManager.prototype.getSubscription = async () => subscription
        PushManager.prototype.subscribe = async () => {
          subscription = { ...json, toJSON: () => json, unsubscribe: async () => true }
          return subscription
        }
      },
      { endpoint: `${upstream.origin}/push`, keys },
    )
    const registered = new Promise((resolve) =>
      devtools.on(
        'ServiceWorker.workerRegistrationUpdated',
        ({ registrations: [first] }) => first && resolve(first),
      ),
    )
    await devtools.send('ServiceWorker.enable')
    await page.goto('/account')
    await page.getByRole('switch', { name: 'Notifications' }).click()
    await page.getByRole('switch', { name: 'Notifications', checked: true }).waitFor()
    await gateway.propose('refund')
    await expect.poll(() => upstream.received.map(({ url }) => url)).toContain('/push')

    // Chromium forgets a notification that is asked for after it is stored and before it is displayed.
    const context = page.context()
    const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent('serviceworker'))
    await worker.evaluate(() => {
      const show = self.registration.showNotification.bind(self.registration)
      self.registration.showNotification = async (...args) => {
        await show(...args)
        self.hasShown = true
      }
    })
    const payload = { title: 'Refund 70 EUR', body: 'bot asks', path: '/actions/act_1', tag: 'act_1' }
    await devtools.send('ServiceWorker.deliverPushMessage', {
      origin: new URL(page.url()).origin,
      registrationId: (await registered).registrationId,
      data: JSON.stringify(payload),
    })
    await expect.poll(() => worker.evaluate(() => self.hasShown)).toBe(true)
    const shown = () =>
      page.evaluate(async () => {
        const notices = await (await navigator.serviceWorker.ready).getNotifications()
        return notices.map(({ title, body, data, tag }) => ({ title, body, path: data, tag }))
      })
    await expect.poll(shown).toEqual([payload])

    await page.getByRole('switch', { name: 'Notifications' }).click()
    await expect.poll(async () => (await gateway.get('dana', '/v1/push')).body.endpoints).toEqual([])
  })
})
