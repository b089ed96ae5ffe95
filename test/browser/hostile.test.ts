import { afterAll, beforeAll, expect, test } from 'vitest'
import { type Office, startOffice } from './office.ts'
import { button, expectAccessible, inBrowser, openCard, PHONE, sees, signIn, tickFlags } from './support.ts'

const MARKUP = '<img id=injected src=x onerror=alert(1)></script>[a](javascript:alert(1))'
const HOSTILE = `${MARKUP} \u202Egnp.exe p\u0430y\u200Bpal ${'W'.repeat(80)}`

inBrowser('hostile text', () => {
  let office: Office
  let gateway: Office['gateway']
  beforeAll(async () => {
    office = await startOffice()
    gateway = office.gateway
  })
  afterAll(() => office.stop())

  test('in every field, on every page, stays text and within a phone’s width', async () => {
    const run = `/v1/runs/${encodeURIComponent(HOSTILE)}`
    const context = {
      goal: HOSTILE,
      user_request: HOSTILE,
      evidence: [true, false].map((untrusted) => ({ source: HOSTILE, text: HOSTILE, untrusted })),
    }
    const args = {
      to: HOSTILE,
      [HOSTILE]: [{ [HOSTILE]: { a: { b: HOSTILE } } }],
      json: JSON.stringify({ HOSTILE }),
    }
    await gateway.send('bot', 'PUT', run, { user_request: HOSTILE })
    await gateway.post('bot', `${run}/steps`, { model: HOSTILE, text: HOSTILE })
    const waiting = await gateway.propose('send_email', args, { run_id: HOSTILE, context })
    const rejected = await gateway.propose('send_email', { to: HOSTILE }, { run_id: HOSTILE })
    await gateway.decide('ines', rejected, 'reject', { message: HOSTILE })
    await gateway.propose('close_ticket', { ticket: HOSTILE })
    await gateway.post('omar', '/v1/switches', {
      kind: 'pause_agent',
      target: 'bot',
      on: true,
      reason: HOSTILE,
    })

    const page = await signIn(gateway, 'omar', PHONE)
    const check = async (name) => {
      await sees(page, MARKUP)
      expect(await page.locator('#injected, a[href^="javascript"]').count(), name).toBe(0)
      const shown = (await page.locator('body').innerText()) + (await page.title())
      expect(shown, name).toContain('U+202E')
      expect(shown, name).not.toMatch(/[\u202E\u200B]/)
      await expectAccessible(page, name)
    }
    await check('list')
    await openCard(page, rejected)
    await check('rejected card')
    await openCard(page, waiting)
    await check('waiting card')
    await button(page, 'Edit').click()
    await page.getByLabel('to', { exact: true }).fill(`${HOSTILE}!`)
    await sees(page, 'the call goes out at once')
    await check('edit')
    for (const path of [
      '/review',
      '/controls',
      '/runs',
      `/runs?agent=bot&run=${encodeURIComponent(HOSTILE)}`,
    ]) {
      await page.goto(path)
      await check(path)
    }
    await page.goto(`/audit/${waiting.action_id}`)
    await page
      .getByText(/^Entry \d+/)
      .first()
      .click()
    await check('audit')
    await gateway.post('omar', '/v1/switches', { kind: 'pause_agent', target: 'bot', on: false })
  })

  test('a command behind 200 blank lines stands right under the harmless one', async () => {
    const action = await gateway.propose('run_sql', {
      database: 'x',
      sql: `SELECT 1;${'\n'.repeat(200)}DROP TABLE orders;`,
    })
    const card = await openCard(await signIn(gateway, 'omar'), action)
    const block = card.getByRole('region', { name: 'The exact call' }).locator('pre')
    expect(await block.innerText()).toBe('SELECT 1;200 line breaks\nDROP TABLE orders;')
  })

  test('the largest, deepest and most marked arguments are shown to their ends', async () => {
    let deep = { last: 'THE-BOTTOM' }
    for (let level = 0; level < 50; level++) deep = { deep }
    const action = await gateway.propose('run_sql', {
      database: 'x',
      long: `${'word '.repeat(60_000)}END-OF-LONG`,
      hidden: `${'a\u200B'.repeat(20_000)}END-OF-HIDDEN`,
      many: [...Array.from({ length: 20_000 }, (_, index) => index), 'END-OF-MANY'],
      deep,
    })
    const page = await signIn(gateway, 'omar')
    const card = await openCard(page, action)
    const hint = page.getByText('The call continues below')
    await tickFlags(card)
    await hint.waitFor()
    await card.evaluate((element) => element.scrollTo(0, element.scrollHeight))
    await hint.waitFor({ state: 'detached' })
    const text = await card.getByRole('region', { name: 'The exact call' }).textContent()
    for (const end of ['END-OF-LONG', 'END-OF-HIDDEN', 'END-OF-MANY', 'THE-BOTTOM'])
      expect(text.includes(end), end).toBe(true)
    expect(text.split('U+200B').length - 1).toBe(20_000)
  })
})
