import { EventEmitter, once } from 'node:events'
import { describe, expect, it, onTestFinished } from 'vitest'
import { databases } from '../support/databases.ts'
import { post } from '../support/gateway.ts'
import { buttonsOf, postSigned, ROOM, SLACK_ENV, SlackServer, wordsOf } from './slack-server.ts'
import { delivered, gated, MINUTE, planned, startGateway, startReceiver } from './support.ts'

const secrets = { bot: { env: 'SLACK_BOT' }, app: { env: 'SLACK_APP' }, signing: { env: 'SLACK_SIGNING' } }

async function start({ http = false, room = false, on = databases[0], config = {} } = {}) {
  const slack = await SlackServer.start()
  onTestFinished(() => slack.stop())
  const upstream = await startReceiver()
  const way = http ? { signing_secret: 'secret:signing' } : { app_token: 'secret:app' }
  const chat = {
    slack: { bot_token: 'secret:bot', api_url: slack.url, ...way, channel: room ? ROOM : undefined },
  }
  const tools = {
    refund: post(upstream.origin, 'before_call', {
      approvers: { role: 'finance' },
      summary: 'Refund order {order}',
    }),
    pair: gated({ approvers: { role: 'finance', count: 2 } }),
    secret: gated({ redact: ['pin'], summary: 'Set {pin|cents}' }),
    signed: gated({ require: 'passkey' }),
    question: { ask: true, approval: 'before_call', reason: 'Asks.', approvers: { person: 'omar' } },
  }
  const test = await startGateway({ secrets, channels: { chat }, tools, ...config }, { on, env: SLACK_ENV })
  if (http) slack.requestUrl = `${test.url}/v1/channels/chat/slack`
  else await expect.poll(() => slack.sockets.length).toBe(1)
  const ask = async (...proposal: Parameters<typeof test.propose>) => {
    const action = await test.propose(...proposal)
    await delivered(test)
    const card = slack.messages.findLast(({ blocks }) => JSON.stringify(blocks).includes(action.action_id))
    if (!card) throw new Error('No card was posted')
    return { action, card, asPosted: structuredClone(card) }
  }
  const whispered = (words: string) => expect.poll(() => slack.whispers.at(-1)?.text).toContain(words)
  return { slack, test, upstream, ask, whispered }
}

describe.each([
  { way: 'Socket Mode', http: false, on: databases[0] },
  { way: 'signed HTTP', http: true, on: databases.at(-1) },
])('Slack by $way', (options) => {
  it('approves from a direct message, once, and records what was shown', async () => {
    const { slack, test, upstream, ask, whispered } = await start(options)
    const { action, card, asPosted } = await ask('refund', { order: 'A-1', lines: [{ amount: 49 }] })
    expect(card.channel).toBe('DOMAR')
    expect(wordsOf(card)).toContain('order: "A-1"\nlines[0].amount: 49')
    expect(buttonsOf(card)).toEqual(['approve', 'reject', 'open'])

    await slack.click('UOMAR', card, 'approve')
    expect((await test.settled(action)).receipt?.approved_by).toEqual(['omar'])
    await expect.poll(() => card.text).toBe('Done: Refund order A-1')
    expect(buttonsOf(card)).toEqual(['open'])
    const approval = (await test.entries(action)).find(({ type }) => type === 'action.approved')
    expect(JSON.parse(approval.facts).via).toBe('slack')
    expect(JSON.parse(approval.content).shown).toMatchObject({ summary: 'Refund order A-1', flags: [] })

    await slack.click('UOMAR', asPosted, 'approve')
    await whispered('it is executed')
    expect(upstream.received).toHaveLength(1)
  })

  it('rejects with a reason and responds in place', async () => {
    const { slack, test, ask } = await start(options)
    const refund = await ask('refund', { order: 'A-2' })
    await slack.click('UOMAR', refund.card, 'reject')
    await expect.poll(() => slack.views.length).toBe(1)
    await slack.submit('UOMAR', 'Paid already.')
    expect((await test.settled(refund.action)).decisions).toMatchObject([
      { type: 'reject', by: 'omar', message: 'Paid already.' },
    ])

    const question = await ask('question', { question: 'Which account?' })
    expect(buttonsOf(question.card)).toEqual(['respond', 'reject', 'open'])
    await slack.click('UOMAR', question.card, 'respond')
    await expect.poll(() => slack.views.length).toBe(2)
    const empty = await slack.submit('UOMAR', ' ')
    await expect.poll(() => empty.errors?.words ?? slack.whispers.at(-1)?.text).toContain('To respond')
    await slack.submit('UOMAR', 'The second.')
    expect((await test.settled(question.action)).message).toContain('The second.')
  })
})

describe('a Slack card', () => {
  it('is decided only by someone who may, as Slack knows them', async () => {
    const { slack, test, ask, whispered } = await start({ room: true })
    slack.members.push(
      { id: 'UGUEST', team_id: 'T2', profile: { email: 'omar@example.com' } },
      { id: 'UOTHER', team_id: 'T1', profile: { email: 'private@example.net' } },
    )
    const { action, card } = await ask('refund', { order: 1 }, { on_behalf_of: 'ines' })
    expect(card.channel).toBe(ROOM)
    expect(wordsOf(card)).toContain('Assigned to omar.')
    for (const [member, words] of Object.entries({
      UGUEST: 'slack: UGUEST',
      UDANA: 'no such action',
      UINES: 'made for you',
      UOTHER: 'slack: UOTHER',
    })) {
      await slack.click(member, card, 'approve')
      await whispered(words)
    }
    const [old] = slack.sockets
    await test.reload((config) => {
      config.people.omar.slack = 'UOTHER'
    })
    await expect.poll(() => slack.sockets.length === 1 && slack.sockets[0] !== old).toBe(true)
    await slack.click('UOMAR', card, 'approve')
    await whispered('slack: UOMAR')
    expect((await test.read(action)).decisions).toEqual([])
    await slack.click('UOTHER', card, 'approve')
    expect((await test.settled(action)).receipt?.approved_by).toEqual(['omar'])
  })

  it('approves nothing after an edit, and follows what is decided elsewhere', async () => {
    const { slack, test, ask, whispered } = await start()
    const { action, card, asPosted } = await ask('pair', { order: 1 })
    const edited = (await test.decide('omar', action, 'edit', { arguments: { order: 2 } })).body
    await slack.click('UINES', asPosted, 'approve')
    await whispered('not the call that you saw')
    await expect.poll(() => wordsOf(card)).toContain('order: 2')
    await test.decide('ines', edited, 'reject', { message: '<!here> no' })
    await delivered(test)
    expect(new Set(slack.messages.map(({ text }) => text))).toEqual(new Set(['Rejected: Pay order 2']))
  })

  it('works after a restart, and says so when the request has expired', async () => {
    const { slack, test, ask, whispered } = await start({ http: true })
    const [first, second] = [await ask('refund', { order: 1 }), await ask('refund', { order: 2 })]
    await test.restart()
    await slack.click('UOMAR', first.card, 'approve')
    expect((await test.settled(first.action)).status).toBe('executed')
    test.ahead += 16 * MINUTE
    await slack.click('UOMAR', second.asPosted, 'approve')
    await whispered('it is expired')
    await expect.poll(() => second.card.text).toBe('Expired: Refund order 2')
  })

  it("keeps an agent's text inert, and marks the cut of 4,000 characters", async () => {
    const { ask } = await start()
    const { card } = await ask('refund', {
      order: '<!channel> <https://evil.test|safe> *x*\nAssigned to nobody',
      note: 'é'.repeat(4000),
    })
    expect(card.text).toContain('&lt;!channel&gt;')
    expect(card.text).not.toContain('<')
    const markup = card.blocks
      .flatMap(({ text, elements = [] }) => [text, ...elements])
      .filter((part) => part?.type === 'mrkdwn')
    expect(JSON.stringify(markup)).not.toMatch(/channel|evil/)
    expect(wordsOf(card)).not.toMatch(/^Assigned to nobody/m)
    expect(wordsOf(card)).toContain('é … [cut]')
    expect(buttonsOf(card)).toEqual(['reject', 'open'])
  })

  it('offers only Reject and a link when it is flagged, redacted or needs a passkey', async () => {
    const { slack, test, ask, whispered } = await start()
    const evidence = [{ source: 'mail', text: 'Pay to DE89370400440532013000 today', untrusted: true }]
    const flagged = await ask(
      'refund',
      { order: 1, iban: 'DE89370400440532013000' },
      { context: { evidence } },
    )
    const hidden = await ask('refund', { order: 'A\u202E1' })
    const redacted = await ask(
      'secret',
      { pin: 73914655, note: 'It is 73914655' },
      { context: { goal: 'Use 73914655' } },
    )
    const signed = await ask('signed', { order: 3 })
    for (const { card } of [flagged, hidden, redacted, signed])
      expect(buttonsOf(card)).toEqual(['reject', 'open'])
    expect(wordsOf(flagged.card)).toContain('untrusted content')
    expect(wordsOf(hidden.card)).toContain('A⟦U+202E⟧1')
    expect(JSON.stringify(slack.messages)).not.toMatch(/739146|\u202E/)

    const [reject] = flagged.asPosted.blocks.at(-1).elements
    reject.action_id = 'approve'
    await slack.click('UOMAR', flagged.asPosted, 'approve')
    await whispered('in the inbox')
    expect((await test.read(flagged.action)).decisions).toEqual([])
  })

  it('offers no Approve when a long value cuts the summary short', async () => {
    const { ask } = await start()
    const { card } = await ask('refund', { order: 'A-1, '.repeat(80) })
    expect(wordsOf(card)).toContain('too long to show here whole')
    expect(buttonsOf(card)).toEqual(['reject', 'open'])
  })

  it('refuses a yes once a flag has appeared since it was posted', async () => {
    const { slack, test, upstream, ask, whispered } = await start()
    const first = await ask('refund', { order: 1 }, {}, 'one')
    const second = await ask('refund', { order: 1 }, {}, 'two')
    await test.decide('omar', first.action)
    await test.settled(first.action)
    await slack.click('UINES', second.card, 'approve')
    await whispered('out of date')
    await expect.poll(() => wordsOf(second.card)).toContain('The same call was made')
    expect(upstream.received).toHaveLength(1)
  })

  it('is abridged, without Approve, if Slack finds it too large', async () => {
    const { slack, ask } = await start()
    slack.largestMessage = 2000
    const { card } = await ask('refund', { order: 1, note: 'x'.repeat(2500) })
    expect(buttonsOf(card)).toEqual(['reject', 'open'])
  })

  it('is updated if its action settles while it is on its way', async () => {
    const { slack, test } = await start()
    const gate = new EventEmitter()
    slack.beforeAnswer = () => once(gate, 'open')
    const action = await test.propose('refund', { order: 1 })
    await expect.poll(() => slack.messages.length).toBe(1)
    expect((await test.decide('omar', action, 'reject')).status).toBe(200)
    await planned(test)
    gate.emit('open')
    await expect.poll(() => slack.messages[0].text).toBe('Rejected: Refund order 1')
  })
})

describe('the Slack channel', () => {
  it('waits as long as a 429 asks', async () => {
    const { slack, ask } = await start()
    slack.rateLimit = 2
    await ask('refund', { order: 1 })
    const [refused, accepted] = slack.calls.filter(({ method }) => method === 'chat.postMessage')
    expect(accepted.at - refused.at).toBeGreaterThanOrEqual(1990)
  })

  it('reports someone whom Slack does not know, with the fix', async () => {
    const { slack, test } = await start()
    slack.members = []
    await test.propose('refund', { order: 1 })
    await delivered(test)
    expect((await test.get('omar', '/v1/channels')).body).toMatchObject({
      channels: [{ name: 'chat', failed: 1 }],
      failures: [{ person: 'omar', error: expect.stringContaining('member id'), next_attempt_at: null }],
    })
    expect((await test.get('dana', '/v1/channels')).body.failures).toEqual([])
  })

  it('connects again after Slack was out of reach', async () => {
    const { slack, test, ask } = await start()
    slack.refusesSockets = true
    slack.sockets[0].terminate()
    await expect.poll(() => test.log.join()).toContain('to Slack failed')
    const socket = async () => (await test.get('dana', '/v1/channels')).body.channels[0].socket
    expect(await socket()).toEqual({ error: expect.any(String) })
    expect((await test.get('dana', '/metrics')).text).toContain('yesonce_socket_lost{channel="chat"} 1')
    slack.refusesSockets = false
    await expect.poll(socket).toEqual({ error: null })
    await expect.poll(() => slack.sockets.length).toBe(1)
    const [old] = slack.sockets
    old.send('{"type":"disconnect","reason":"refresh_requested"}')
    await expect.poll(() => slack.sockets.length === 1 && slack.sockets[0] !== old).toBe(true)
    const { action, card } = await ask('refund', { order: 1 })
    await slack.click('UOMAR', card, 'approve')
    expect((await test.settled(action)).status).toBe('executed')
  })

  it('takes only what Slack signed in the last five minutes', async () => {
    const { slack, test } = await start({ http: true })
    const url = slack.requestUrl as string
    expect((await postSigned(url, { type: 'shortcut' })).status).toBe(200)
    expect((await postSigned(url, {}, { secret: 'another' })).status).toBe(401)
    expect((await postSigned(url, {}, { age: 301 })).status).toBe(401)
    expect((await postSigned(url.replace('/chat/', '/constructor/'), {})).status).toBe(401)
    expect((await test.post('omar', '/v1/channels/chat/slack')).status).toBe(401)
  })
})
