import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { queueNotice, queueSignInLink } from '../../src/notify/outbox/plain.ts'
import { freePort } from '../support/upstream.ts'
import {
  delivered,
  ENV,
  gated,
  MINUTE,
  mailChannel,
  planned,
  SECRETS,
  startGateway,
  startMailbox,
  startReceiver,
  startWithAll,
  startWithMail,
  verified,
} from './support.ts'

const tools = { pay: gated({ approvers: { person: 'omar' } }) }

describe('email', () => {
  it("links to the card and keeps an agent's text out of headers and markup", async () => {
    const { test, mailbox } = await startWithMail({ tools, public_url: 'https://approvals.example.com' })
    const action = await test.propose('pay', {
      order: '<a href="https://evil.test">1</a>\r\nBcc: eve@example.net\u202E',
    })
    await delivered(test)
    const [mail] = mailbox.mails
    expect(mail.recipients).toEqual(['omar@example.com'])
    expect(mail.headers.has('bcc')).toBe(false)
    expect(mail.subject).toContain('⟦U+202E⟧')
    expect(mail.html.match(/<a href="[^"]*"/g)).toEqual([
      `<a href="https://approvals.example.com/actions/${action.action_id}"`,
    ])
    expect(mail.text).toContain('Warning: order holds hidden')
  })

  it('leaves redacted values out, also where a reviewer repeats them', async () => {
    const { test, mailbox } = await startWithMail({ tools: { pay: gated({ redact: ['order'] }) } })
    const action = await test.propose('pay', { order: 'ZX-48151623' }, { on_behalf_of: 'dana' })
    await delivered(test)
    await test.decide('omar', action, 'reject', { message: 'ZX-48151623 is paid.' })
    await delivered(test)
    expect(mailbox.to('dana')[0].text).toMatch(/\[redacted:\w+\] is paid/)
    expect(JSON.stringify(mailbox.mails)).not.toContain('48151623')
  })

  it('tries again after a 4xx and gives up after a 5xx', async () => {
    const { test, mailbox } = await startWithMail({
      tools: { pay: gated({ approvers: { role: 'finance', count: 2 } }) },
    })
    Object.assign(mailbox.refusals, { 'omar@example.com': 451, 'ines@example.com': 550 })
    await test.propose('pay', { order: 1 })
    await expect
      .poll(async () => (await test.get('omar', '/v1/channels')).body.channels)
      .toMatchObject([{ retrying: 1, failed: 1 }])
    delete mailbox.refusals['omar@example.com']
    await delivered(test)
    expect(mailbox.subjects()).toEqual(['omar: Approval needed: Pay order 1'])
  })

  it('sends nothing in the clear unless told to', async () => {
    const mailbox = await startMailbox()
    const mail = { email: { ...mailChannel(mailbox.port).email, tls: undefined } }
    const test = await startGateway({ secrets: SECRETS, channels: { mail }, tools }, { env: ENV })
    await test.propose('pay', { order: 1 })
    await expect
      .poll(async () => (await test.get('omar', '/v1/channels')).body.failures[0]?.error)
      .toContain('STARTTLS')
    expect(mailbox.mails).toEqual([])
  })

  it('sends no digest of requests that its reader has answered meanwhile', async () => {
    const { test, mailbox } = await startWithMail({
      tools: { pay: gated({ approvers: [{ person: 'omar' }, { person: 'ines' }], expires_in: '1h' }) },
      routing: { digest: { after: 1, per: '5m' } },
    })
    const actions = []
    for (const order of [1, 2, 3]) actions.push(await test.propose('pay', { order }))
    await planned(test)
    for (const action of actions.slice(1)) await test.decide('omar', action)
    test.ahead += 6 * MINUTE
    await delivered(test)
    expect(mailbox.subjects()).toEqual([
      'ines: 2 requests: 2 waiting',
      'ines: Approval needed: Pay order 1',
      'omar: Approval needed: Pay order 1',
    ])
  })

  it('keeps a link that the server quotes out of the failure', async () => {
    const { test, mailbox } = await startWithMail({})
    mailbox.filter.blocksLinks = true
    await test.gateway.store.write((tx) => queueSignInLink(tx, test.gateway.loaded, 'ines'))
    await expect
      .poll(async () => (await test.get('audrey', '/v1/channels')).body.failures[0]?.error)
      .toMatch(/Blocked \[link\]$/)
  })

  it('carries a plain notice and its attachment', async () => {
    const { test, mailbox } = await startWithMail({})
    const attachment = { filename: 'review.html', html: '<h1>Prüfung</h1>' }
    await test.gateway.store.write((tx) =>
      queueNotice(tx, ['omar', 'omar'], {
        title: 'Review',
        text: 'It is ready.',
        path: '/oversight',
        attachment,
      }),
    )
    await delivered(test)
    expect(mailbox.subjects()).toEqual(['omar: Review: It is ready.'])
    expect(mailbox.mails[0].attachments[0].content.toString()).toBe(attachment.html)
  })
})

it('posts an Adaptive Card to Teams, with no Markdown and within its size', async () => {
  const teams = await startReceiver({ '/flow': (response) => response.writeHead(202).end() })
  const config = {
    secrets: { flow: { env: 'FLOW' } },
    channels: { room: { teams: { url: 'secret:flow' } } },
    tools,
  }
  const test = await startGateway(config, { env: { FLOW: `${teams.origin}/flow?sig=abc` } })
  const action = await test.propose('pay', { order: `[here](https://evil.test) ${'語'.repeat(100_000)}` })
  await delivered(test)
  const [{ body }] = teams.received
  const { content, contentType } = JSON.parse(body).attachments[0]
  expect(contentType).toBe('application/vnd.microsoft.card.adaptive')
  expect(new Set(content.body.flatMap(({ inlines }) => inlines.map(({ type }) => type)))).toEqual(
    new Set(['TextRun']),
  )
  expect(content.actions).toMatchObject([
    { type: 'Action.OpenUrl', url: expect.stringContaining(action.action_id) },
  ])
  expect(Buffer.byteLength(body)).toBeLessThan(28_000)
})

it('refuses to start or reload with a malformed secret, and keeps the old one', async () => {
  const { test, at } = await startWithAll({ tools })
  test.env.HOOK_SECRET = 'not base64!'
  await expect(test.restart()).rejects.toThrow(/yesonce.yaml:\d+[\s\S]*secret:hook must be whsec_/)
  writeFileSync(join(test.folder, 'hook'), ENV.HOOK_SECRET)
  test.config.secrets = { ...test.config.secrets, hook: { file: 'hook' } }
  await test.serve()
  writeFileSync(join(test.folder, 'hook'), 'whsec_short')
  await expect(test.node.reload()).rejects.toThrow('secret:hook must be whsec_')
  await test.propose('pay', { order: 1 })
  await delivered(test)
  expect(verified(at('/hook'))).toHaveLength(1)
})

describe('yesonce channels', () => {
  it('tests each channel, and fails naming those that do not work', async () => {
    const { test, slack, mailbox, at } = await startWithAll({ tools })
    const passed = await test.cli(['channels', 'test', '--to', 'omar'])
    expect(passed, passed.stderr).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('chat   ok      signed in to Example; sent a message'),
    })
    expect([slack.messages.length, mailbox.to('omar').length, at('/teams').length]).toEqual([1, 1, 1])
    expect(verified(at('/hook'))).toMatchObject([{ type: 'channel.test' }])

    const port = await freePort()
    await test.reload((config) => {
      config.channels.room.teams.url = `http://127.0.0.1:${port}/`
    })
    test.env = { ...test.env, SLACK_BOT: 'xoxb-revoked', HOOK_SECRET: 'not base64!' }
    const failed = await test.cli(['channels', 'test'])
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('chat, room, agent') })
    expect(failed.stdout).toMatch(/invalid_auth[\s\S]*add --to PERSON[\s\S]*ECONNREFUSED[\s\S]*whsec_/)
    expect((await test.cli(['channels', 'test', 'mial'])).stderr).toContain('Did you mean "mail"?')
  }, 120_000)

  it('prints the manifest for either way of receiving clicks', async () => {
    const test = await startGateway({ public_url: 'https://approvals.example.com' })
    const settings = async (...args: string[]) =>
      JSON.parse((await test.cli(['channels', 'manifest', ...args])).stdout).settings
    expect(await settings()).toMatchObject({ socket_mode_enabled: true, interactivity: { is_enabled: true } })
    expect(await settings('--http', 'chat')).toMatchObject({
      socket_mode_enabled: false,
      interactivity: { request_url: 'https://approvals.example.com/v1/channels/chat/slack' },
    })
  })
})

it.each([
  ['{}', 'A channel has one kind'],
  ['{ webhok: {} }', 'Did you mean "webhook"?'],
  ['{ webhook: { url: "https://a.example", secret: whsec_abc } }', 'Expected secret:NAME'],
  ['{ webhook: { url: "https://a.example", secret: "secret:kye" } }', 'Did you mean "key"?'],
  [
    '{ webhook: { url: "https://a.example", secret: "secret:key", events: [action.execute] } }',
    'Did you mean "action.executed"?',
  ],
  ['{ teams: { url: "ftp://a.example" } }', 'Expected an http or https URL'],
  ['{ slack: { bot_token: "secret:key" } }', 'Give either app_token'],
  [
    '{ slack: { bot_token: "secret:key", app_token: "secret:key", channel: "#finance" } }',
    "Expected a channel's id",
  ],
  ['{ email: { host: "smtp.example.com:587", from: a@example.com } }', 'without a port'],
  ['{ email: { host: smtp.example.com, from: "a@example.com, b@example.com" } }', 'Expected one address'],
])('refuses the channel %s', (channel, words) => {
  expect(() =>
    parseConfig(`secrets: { key: { env: KEY } }\nchannels: { one: ${channel} }`, 'yesonce.yaml'),
  ).toThrow(words)
})
