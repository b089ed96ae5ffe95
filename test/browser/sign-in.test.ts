import { afterEach, beforeEach, expect, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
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
})
