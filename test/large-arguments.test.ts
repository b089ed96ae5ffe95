import { afterAll, afterEach, beforeEach, describe, expect, test } from 'vitest'
import { databases } from './support/databases.ts'
import { post, TestGateway } from './support/gateway.ts'
import { startUpstream } from './support/upstream.ts'

const upstream = await startUpstream({ '/echo': (response, { body }) => response.end(body) })
afterAll(upstream.stop)

const mailTool = (summary) => post(`${upstream.origin}/echo`, 'before_call', { summary })
const letter = (to, length) => ({ to, text: `${to} `.repeat(length).slice(0, length) })

describe.each(databases)('large arguments on $name', (on) => {
  let gateway: TestGateway
  beforeEach(async () => {
    gateway = await TestGateway.start({ tools: { mail: mailTool('Mail {to}') } }, { on })
  })
  afterEach(() => gateway.stop())
  const summaries = async () =>
    (await gateway.get('dana', '/v1/inbox')).body.actions.map(({ summary }) => summary)
  const bulks = () => gateway.gateway.store.db.selectFrom('bulks').selectAll().execute()

  test.each([
    [100_000, 10],
    [10, 100_000],
    [5000, 100_000],
  ])('%i characters edited to %i are sent, listed and erased whole', async (proposed, edited) => {
    const [first, second] = [letter('first', proposed), letter('second', edited)]
    const action = await gateway.propose('mail', first, { context: { goal: 'Thank them' }, run_id: 'r' })
    await gateway.restart()
    expect((await gateway.read(action)).arguments).toEqual(first)
    await gateway.decide('dana', action, 'edit', { arguments: second })
    expect((await gateway.settled(action)).receipt.result.body).toEqual(second)

    await gateway.restart()
    const both = { arguments: second, original_arguments: first }
    for (const path of ['/v1/actions', '/v1/runs/r'])
      expect((await gateway.get('bot', path)).body.actions).toMatchObject([both])
    expect(await bulks()).toHaveLength(1)
    expect((await gateway.cli(['erase', '--value', 'second', '--yes'])).code).toBe(0)
    expect(await bulks()).toEqual([])
    expect(await gateway.read(action)).toMatchObject({ arguments: {}, erased: true })
  })

  test('a page of them ends early, and the pages together hold each once', async () => {
    const letters = Array.from({ length: 7 }, (_, index) => letter(`n${index}`, 900_000))
    for (const args of letters) await gateway.propose('mail', args)
    const pages = []
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await gateway.get('dana', `/v1/actions?order=expiry${cursor && `&cursor=${cursor}`}`)
      pages.push(body.actions.map((action) => action.arguments))
      cursor = body.next_cursor
    }
    expect(pages).toEqual([letters.slice(0, 5), letters.slice(5)])
  })

  test('the inbox’s summary follows an edit and a new policy', async () => {
    await gateway.reload((config) => {
      config.tools.mail.approvers = [{ person: 'dana' }, { person: 'omar' }]
    })
    const action = await gateway.propose('mail', letter('first', 100_000))
    expect(await summaries()).toEqual(['Mail first'])
    await gateway.decide('omar', action, 'edit', { arguments: letter('second', 100_000) })
    expect(await summaries()).toEqual(['Mail second'])
    await gateway.reload((config) => {
      config.tools.mail.summary = '{text}'
    })
    expect(await summaries()).toEqual([`${letter('second', 299).text}…`])
  })
})
