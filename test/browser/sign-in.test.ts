import { once } from 'node:events'
import { simpleParser } from 'mailparser'
import { SMTPServer } from 'smtp-server'
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import { CLIENT_SECRET, LIKE_OKTA, logIn, startProvider } from '../identity/provider.ts'
import { type Office, startOffice } from './office.ts'
import {
  addAuthenticator,
  button,
  expectAccessible,
  inBrowser,
  open,
  openCard,
  sees,
  signIn,
} from './support.ts'

inBrowser('signing in', () => {
  let office: Office
  let gateway: Office['gateway']
  beforeEach(async () => {
    office = await startOffice()
    gateway = office.gateway
  })
  afterEach(() => office.stop())

  test('opening a link uses up nothing; its button works once', async () => {
    const link = await createSignInLink(gateway.gateway, 'omar')
    const scanner = await open(link)
    await button(scanner, 'Sign in').waitFor()
    const page = await open(link)
    await button(page, 'Sign in').click()
    await sees(page, 'Nothing waits for you')
    expect(new URL(page.url()).hash).toBe('')
    expect(await page.evaluate(() => document.cookie)).toBe('')

    await button(scanner, 'Sign in').click()
    await scanner.getByRole('alert').waitFor()
    await sees(scanner, 'Sign in another way')
  })

  test('a second link changes who is signed in, and leaves nothing of the first person', async () => {
    await gateway.propose('refund', { order: 'A-1', amount: 70 })
    const page = await signIn(gateway, 'omar')
    await sees(page, 'Refund 70')
    await page.goto(await createSignInLink(gateway.gateway, 'dana'))
    await button(page, 'Sign in').click()
    await page.getByRole('link', { name: /dana/ }).waitFor()
    expect(await page.getByText('Refund 70').count()).toBe(0)
  })

  test('a passkey signs in, leads on to the card that was asked for, and signs its approval', async () => {
    const action = await gateway.propose('grant_access', { user: 'dana', system: 'billing' })
    const page = await signIn(gateway, 'omar')
    await addAuthenticator(page)
    await button(page, 'Add a passkey').click()
    await sees(page, 'Passkey added')
    await page.goto('/account')
    await sees(page, 'Signs approvals')
    await button(page, 'Sign out').click()
    await page.waitForURL('/sign-in')
    await button(page, 'Sign in with a passkey').waitFor()
    await expectAccessible(page, 'signed out')

    await page.goto(`/actions/${action.action_id}`)
    await button(page, 'Sign in with a passkey').click()
    await sees(page, 'Needs your passkey')
    await button(page, 'Approve').click()
    await sees(page, 'The call was made, once.')
    expect(office.upstream.callsOf(action)).toHaveLength(1)
  })

  test('a session alone approves nothing that needs a passkey, even with one that it added itself', async () => {
    const action = await gateway.propose('grant_access', { user: 'dana', system: 'billing' })
    const page = await signIn(gateway, 'omar')
    await addAuthenticator(page)
    await page.goto('/account')
    await button(page, 'New passkey').click()
    await button(page, 'Continue').click()
    await sees(page, 'Sign-in only')
    await openCard(page, action)
    await button(page, 'Approve').click()
    await sees(page.getByRole('alert'), /passkey/)
    expect((await gateway.read(action)).status).toBe('pending_approval')
  })

  test('an open inbox empties when its session ends', async () => {
    await gateway.propose('refund', { order: 'A-1', amount: 70 })
    const [desk, laptop] = [await signIn(gateway, 'omar'), await signIn(gateway, 'omar')]
    await sees(desk, 'Refund 70')
    await laptop.goto('/account')
    await button(laptop, 'Sign out everywhere').click()
    await sees(desk, 'Sign in to see what waits for you.')
    expect(await desk.getByText('Refund 70').count()).toBe(0)
  })

  test('a link comes by email', async () => {
    const mails = []
    const smtp = new SMTPServer({
      authOptional: true,
      disabledCommands: ['STARTTLS'],
      disableReverseLookup: true,
      closeTimeout: 100,
      async onData(stream, _session, done) {
        mails.push((await simpleParser(stream)).text)
        done()
      },
    })
    onTestFinished(() => new Promise((resolve) => smtp.close(resolve)))
    const server = smtp.listen(0, '127.0.0.1')
    await once(server, 'listening')
    const email = { host: '127.0.0.1', port: server.address().port, tls: 'none', from: 'yesonce@example.com' }
    await gateway.reload((config) => Object.assign(config, { channels: { mail: { email } } }))

    const page = await open(gateway.gateway.loaded.publicUrl)
    await page.getByLabel('Email').fill('ines@example.com')
    await expectAccessible(page, 'email form')
    await button(page, 'Email me a link').click()
    await sees(page, 'a sign-in link is on its way')
    await expect.poll(() => mails).toHaveLength(1)
    await page.goto(/http\S+/.exec(mails[0])[0])
    await button(page, 'Sign in').click()
    await sees(page, 'Nothing waits for you')
  })

  test('single sign-on leads back to the card that was asked for, or says why not', async () => {
    const action = await gateway.propose('refund', { order: 'A-1', amount: 70 })
    const { publicUrl } = gateway.gateway.loaded
    const provider = await startProvider(publicUrl, LIKE_OKTA)
    onTestFinished(async () => void (await provider.stop()))
    gateway.env.SSO = CLIENT_SECRET
    gateway.config.secrets.sso = { env: 'SSO' }
    gateway.config.oidc = {
      issuer: provider.issuer,
      client_id: 'yesonce',
      client_secret: 'secret:sso',
      label: 'Okta',
    }
    await gateway.restart()

    const signInAs = async (email) => {
      provider.accounts[email] = { email, email_verified: true }
      const page = await open(`${publicUrl}/actions/${action.action_id}`)
      const href = await page.getByRole('link', { name: 'Continue with Okta' }).getAttribute('href')
      // The provider's own pages load fonts from the internet, so its forms are filled in outside the browser.
      const { location } = (await page.request.get(href, { maxRedirects: 0 })).headers()
      await page.goto(await logIn(location, email))
      return page
    }
    await sees(await signInAs('nobody@example.com'), 'Your account has no role here.')
    await button(await signInAs('ines@example.com'), 'Approve').waitFor()
  })
})
