import { afterEach, beforeEach, expect, test } from 'vitest'
import { type Office, startOffice } from './office.ts'
import {
  addAuthenticator,
  button,
  expectAccessible,
  inBrowser,
  openCard,
  PHONE,
  sees,
  signIn,
  tickFlags,
} from './support.ts'

inBrowser('passkeys', () => {
  let office: Office
  beforeEach(async () => {
    office = await startOffice()
  })
  afterEach(() => office.stop())

  async function enrolled() {
    const page = await signIn(office.gateway, 'omar', PHONE)
    const unplug = await addAuthenticator(page)
    await button(page, 'Add a passkey').click()
    await sees(page, 'Passkey added')
    return { page, unplug }
  }

  test('an edit approves nothing, says so, and its author then signs the edited call', async () => {
    const action = await office.gateway.propose('grant_access', { user: 'dana', system: 'billing' })
    const { page } = await enrolled()
    const card = await openCard(page, action)
    await button(page, 'Edit').click()
    const dialog = page.getByRole('dialog')
    await dialog.getByLabel('system').fill('wiki')
    await sees(dialog, 'It will still need approval from 1 person in finance')
    await sees(dialog, 'Saving approves nothing')
    await expectAccessible(page, 'edit that needs a passkey')
    await tickFlags(dialog)
    await button(dialog, 'Save edit').click()
    await sees(card, 'Give dana access to wiki')
    expect((await office.gateway.read(action)).status).toBe('pending_approval')

    await tickFlags(card)
    await button(page, 'Approve').click()
    await sees(page, 'The call was made, once.')
    expect(office.upstream.callsOf(action).map(({ body }) => JSON.parse(body).system)).toEqual(['wiki'])
  })

  test('a passkey vouches for a second, which then signs an approval', async () => {
    const action = await office.gateway.propose('grant_access', { user: 'dana', system: 'billing' })
    const { page, unplug } = await enrolled()
    await page.goto('/account')
    await sees(page, 'Signs approvals')
    await button(page, 'New passkey').click()
    await sees(page, 'First confirm with a passkey that you have')
    await page.getByLabel('A name for it').fill('Spare key')
    await button(page, 'Continue').click()
    await sees(page.getByRole('alert'), 'has one of your passkeys already')
    await expectAccessible(page, 'vouching')

    await unplug()
    await addAuthenticator(page)
    await button(page, 'Continue').click()
    await sees(page.getByRole('listitem').filter({ hasText: 'Spare key' }), 'Signs approvals')
    await openCard(page, action)
    await button(page, 'Approve').click()
    await sees(page, 'The call was made, once.')
  })
})
