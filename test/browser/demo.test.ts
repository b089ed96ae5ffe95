import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startDemo } from '../../demo/demo.ts'
import { yesonce } from '../support/cli.ts'
import { freePort } from '../support/upstream.ts'
import { button, followLink, inBrowser, openCard, PHONE, sees, tickFlags } from './support.ts'

inBrowser('the demo', () => {
  test('two people approve a refund, a third rejects a mail, and the downloaded log verifies', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'yesonce-demo-'))
    const demo = await startDemo({ folder, port: await freePort(), say() {} })
    onTestFinished(async () => {
      await demo.stop()
      rmSync(folder, { recursive: true })
    })
    const { largeRefund, email, finished } = demo.story
    const as = async (name, options?) => followLink(await demo.yesonce('invite', name), options)

    const omar = await as('omar')
    await expect.poll(() => omar.title()).toBe('(1) Approvals · yesonce')
    await omar.getByRole('link', { name: /Refund 980 EUR/ }).click()
    await sees(omar, 'A refund above 500 EUR needs two people from finance.')
    await sees(omar, 'Bearer secret:shop_key')
    await tickFlags(omar.getByRole('article'))
    await button(omar, 'Approve').click()
    await sees(omar, 'Approved so far by omar')
    expect(demo.shop.journal).toEqual(['refunded 20 EUR on A-1041'])

    const ines = await as('ines', PHONE)
    await tickFlags(await openCard(ines, largeRefund))
    await button(ines, 'Approve').tap()
    await sees(ines, 'The call was made, once.')
    await sees(omar, 'The call was made, once.')

    await omar.getByRole('link', { name: 'Run', exact: true }).click()
    await sees(omar, 'Approval required')

    const dana = await as('dana')
    const card = await openCard(dana, email)
    expect(await card.locator('mark').allTextContents()).toContain('refunds-desk@example.net')
    await dana.getByLabel('Reason or note').fill('That is not the customer’s address.')
    await button(dana, 'Reject').click()
    await sees(dana, 'Rejected. Nothing ran.')
    await finished
    expect(demo.shop.journal).toEqual(['refunded 20 EUR on A-1041', 'refunded 980 EUR on A-1042'])

    await sees(omar.getByRole('region', { name: 'Not done' }), 'Email refunds-desk@example.net')
    await sees(omar, /Receipt .*approved by (omar and ines|ines and omar)/)

    await omar.getByRole('link', { name: 'Audit' }).click()
    const save = async (name) => {
      const download = omar.waitForEvent('download')
      await omar.getByText(name, { exact: true }).click()
      return (await download).path()
    }
    const [checkpoint, key, log] = [
      await save('Checkpoint'),
      await save('Public key'),
      await save('Whole log'),
    ]
    const verified = await yesonce(['audit', 'verify', log, '--checkpoint', checkpoint, '--key', key])
    expect(verified.code, verified.stderr).toBe(0)

    await omar.getByLabel('Event').fill('action.rejected')
    await button(omar, 'Search').click()
    const entries = omar.getByRole('list', { name: 'Entries' }).getByRole('listitem')
    await expect.poll(() => entries.count()).toBe(1)
    await entries.click()
    await sees(omar, 'That is not the customer’s address.')
    await omar.getByRole('link', { name: 'whole story' }).click()
    await sees(omar, 'Roles at the time: support')
  })
})
