import { afterEach, beforeEach, expect, test } from 'vitest'
import { type Office, startOffice } from './office.ts'
import { button, inBrowser, openCard, PHONE, sees, signIn } from './support.ts'

inBrowser('a human on the loop', () => {
  let office: Office
  let gateway: Office['gateway']
  beforeEach(async () => {
    office = await startOffice()
    gateway = office.gateway
  })
  afterEach(() => office.stop())
  const reopen = async (ticket) => (await gateway.propose('reopen_ticket', { ticket })).status
  const flip = async (page, name, confirm) => {
    await page.getByRole('switch', { name }).click()
    await button(page.getByRole('dialog'), confirm).click()
    await page.getByRole('dialog').waitFor({ state: 'detached' })
  }

  test('pauses everything from a phone, and lifts it', async () => {
    const page = await signIn(gateway, 'omar', PHONE)
    await button(page, 'More').tap()
    await page.getByRole('link', { name: 'Controls' }).tap()
    await flip(page, 'Pause everything', 'Pause')
    await sees(page, 'omar paused everything.')
    expect(await reopen('T-1')).toBe('denied')
    await flip(page, 'Pause everything', 'Lift it')
    expect(await reopen('T-2')).toBe('executed')
  })

  test('asks to approve each call of a tool, and suspends a person', async () => {
    const page = await signIn(gateway, 'omar')
    await page.goto('/tools')
    await flip(page, 'Approve each call: reopen_ticket', 'Approve each call')
    const action = await gateway.propose('reopen_ticket', { ticket: 'T-1' })
    expect(action.status).toBe('pending_approval')
    await page.goto('/controls')
    await flip(page, 'Suspend: ines', 'Suspend')
    expect((await gateway.decide('ines', action)).status).toBeGreaterThanOrEqual(400)
  })

  test('stops a run whose id is no tidy path segment, and sees what was not done', async () => {
    const run_id = 'a/b?c#d %41'
    const action = await gateway.propose('refund', { order: 'A-1', amount: 70 }, { run_id })
    await gateway.post('bot', `/v1/runs/${encodeURIComponent(run_id)}/steps`, {
      input_tokens: 1200,
      cost: 0.25,
    })
    const page = await signIn(gateway, 'omar')
    await page.goto('/runs')
    await sees(page, 'Approval required')
    await page.getByRole('link', { name: run_id }).click()
    await sees(page, 'Cost so far')
    await sees(page, '$0.25')
    await button(page, 'Stop run').click()
    await button(page, 'Stop it').click()
    await sees(page.getByRole('region', { name: 'Not done' }), 'Refund 70 EUR')
    await sees(page, 'Stopped')
    expect(office.upstream.callsOf(action)).toEqual([])
  })

  test('reports a call that ran unasked as an incident', async () => {
    const action = await gateway.propose('reopen_ticket', { ticket: 'T-1' })
    const page = await signIn(gateway, 'omar')
    await openCard(page, action)
    await button(page, 'Report an incident').click()
    await page.getByLabel('What went wrong?').fill('It was closed for good reason.')
    await button(page, 'Flag as an incident').click()
    await sees(page, 'Flagged as an incident')
    expect((await gateway.entries(action)).at(-1).content).toContain('closed for good reason')
  })

  test('settles an unknown outcome, flags a call and undoes it', async () => {
    const unknown = await gateway.propose('book_courier', { order: 'A-1' })
    const closed = await gateway.propose('close_ticket', { ticket: 'T-1' })
    const page = await signIn(gateway, 'omar')
    await page.goto('/review')
    await button(page, 'It happened').click()
    await page.getByLabel('How do you know?').fill('The courier rang.')
    await button(page, 'Record as executed').click()
    await expect.poll(async () => (await gateway.read(unknown)).status).toBe('executed')
    // The next row moves when this one changes.
    await button(page, 'It happened').waitFor({ state: 'detached' })

    await button(page, 'Flag').click()
    await page.getByLabel('What went wrong?').fill('The customer was still waiting.')
    await button(page, 'Flag as an incident').click()
    await sees(page, 'Nothing to review')

    await openCard(page, closed)
    await sees(page, 'omar flagged it.')
    await button(page, 'Undo').click()
    await button(page, 'Propose the undo').click()
    await sees(page, 'This undoes')
    await expect
      .poll(() => office.upstream.received.at(-1))
      .toMatchObject({ url: '/reopen', body: '{"ticket":"T-1"}' })
  })
})
