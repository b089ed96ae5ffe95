import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { type ParsedMail, simpleParser } from 'mailparser'
import { SMTPServer } from 'smtp-server'
import { Webhook } from 'standardwebhooks'
import { expect, onTestFinished } from 'vitest'
import type { WebhookEvent } from '../../src/notify/messages/event.ts'
import { channelHealth } from '../../src/notify/outbox/health.ts'
import { readMark } from '../../src/store/marks.ts'
import { dueRouteIds } from '../../src/store/notify/routes.ts'
import { TestGateway } from '../support/gateway.ts'
import { type Received, startUpstream } from '../support/upstream.ts'
import { ROOM, SLACK_ENV, SlackServer } from './slack-server.ts'

export const MINUTE = 60_000
const WEBHOOK_SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`

/** A tool that waits for finance and needs no server. */
export const gated = (more: object = {}) => ({
  caller: true,
  approval: 'before_call',
  reason: 'Moves money.',
  approvers: { role: 'finance' },
  summary: 'Pay order {order}',
  ...more,
})

export async function startGateway(...args: Parameters<typeof TestGateway.start>) {
  const test = await TestGateway.start(...args)
  onTestFinished(() => test.stop())
  return test
}

export async function startReceiver(...args: Parameters<typeof startUpstream>) {
  const receiver = await startUpstream(...args)
  onTestFinished(() => receiver.stop())
  return receiver
}

/** Resolves once the log has been read to its end and no timer is due. */
export async function planned({ gateway: { store } }: TestGateway) {
  await expect
    .poll(async () => {
      await store.sync()
      const due = await dueRouteIds(store.db, store.now(), 1)
      return (
        due.length === 0 &&
        (await readMark(store.db, 'cursor:notify')) === (await store.database.readHead()).seq
      )
    })
    .toBe(true)
}

/** Resolves once nothing is owed, so that a test can say what was not sent. */
export async function delivered(test: TestGateway) {
  await planned(test)
  await expect
    .poll(async () => (await channelHealth(test.gateway)).filter(({ owed }) => owed > 0))
    .toEqual([])
}

/** A real SMTP server that wants a password, and refuses the addresses in `refusals` with their codes. */
export async function startMailbox(port = 0) {
  const mails: (ParsedMail & { recipients: string[] })[] = []
  const refusals: Record<string, number> = {}
  const filter = { blocksLinks: false }
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ password }, _session, done) =>
      password === MAIL_ENV.SMTP_PASSWORD
        ? done(null, { user: 'yesonce' })
        : done(new Error(`Wrong password ${password}`)),
    onRcptTo: ({ address }, _session, done) =>
      done(
        refusals[address]
          ? Object.assign(new Error('Mailbox unavailable'), { responseCode: refusals[address] })
          : undefined,
      ),
    onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address)
      simpleParser(stream).then((mail) => {
        if (filter.blocksLinks) return done(new Error(`Blocked ${/http\S+/.exec(mail.text)}`))
        mails.push({ ...mail, recipients })
        done()
      }, done)
    },
  }).on('error', () => {})
  await once(server.listen(port, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return {
    mails,
    refusals,
    filter,
    port: (server.server.address() as AddressInfo).port,
    to: (name: string) => mails.filter(({ recipients }) => recipients.includes(`${name}@example.com`)),
    /** Such as `omar: Approval needed: Pay order 1`, sorted. */
    subjects: () =>
      mails
        .map(({ recipients, subject }) => `${recipients.join().replace('@example.com', '')}: ${subject}`)
        .sort(),
  }
}

const MAIL_ENV = { SMTP_PASSWORD: 'mail-password-1234' }

export const mailChannel = (port: number) => ({
  email: {
    host: '127.0.0.1',
    port,
    tls: 'none',
    user: 'yesonce',
    password: 'secret:smtp',
    from: 'yesonce@example.com',
  },
})

/** A gateway whose one channel is email. */
export async function startWithMail(config: object, options: Parameters<typeof TestGateway.start>[1] = {}) {
  const mailbox = await startMailbox()
  const base = { secrets: { smtp: { env: 'SMTP_PASSWORD' } }, channels: { mail: mailChannel(mailbox.port) } }
  return { mailbox, test: await startGateway({ ...base, ...config }, { env: MAIL_ENV, ...options }) }
}

/** The events that a webhook received, each checked by the Standard Webhooks library. */
export function verified(received: Received[]) {
  const webhook = new Webhook(WEBHOOK_SECRET)
  return received.map(({ body, headers }) => ({
    id: headers['webhook-id'],
    ...(webhook.verify(body, headers) as WebhookEvent),
  }))
}

export const hook = (url: string, more: object = {}) => ({ webhook: { url, secret: 'secret:hook', ...more } })

export const SECRETS = { hook: { env: 'HOOK_SECRET' }, smtp: { env: 'SMTP_PASSWORD' } }
export const ENV = { HOOK_SECRET: WEBHOOK_SECRET, ...MAIL_ENV }

/** A gateway with a Slack room, email, Teams at `/teams` and a webhook at `/hook`. */
export async function startWithAll(config: object) {
  const [slack, mailbox, receiver] = [await SlackServer.start(), await startMailbox(), await startReceiver()]
  onTestFinished(() => slack.stop())
  const secrets = { ...SECRETS, bot: { env: 'SLACK_BOT' }, app: { env: 'SLACK_APP' } }
  const channels = {
    chat: { slack: { bot_token: 'secret:bot', app_token: 'secret:app', api_url: slack.url, channel: ROOM } },
    mail: mailChannel(mailbox.port),
    room: { teams: { url: `${receiver.origin}/teams` } },
    agent: hook(`${receiver.origin}/hook`),
  }
  const test = await startGateway({ secrets, channels, ...config }, { env: { ...ENV, ...SLACK_ENV } })
  return { test, slack, mailbox, at: (path: string) => receiver.received.filter(({ url }) => url === path) }
}
