import { createHmac, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { type WebSocket, WebSocketServer } from 'ws'
import { z } from 'zod'
import { slackManifest } from '../../src/notify/channels/slack/manifest.ts'

// biome-ignore lint/suspicious/noExplicitAny: Slack's payloads are read freely
type Loose = any

export const SLACK_ENV = {
  SLACK_BOT: 'xoxb-test-1234567890',
  SLACK_APP: 'xapp-test-1234567890',
  SLACK_SIGNING: 'signing-1234567890',
}
export const ROOM = 'C0ROOM'

const plain = (max: number) =>
  z.strictObject({
    type: z.literal('plain_text'),
    text: z.string().min(1).max(max),
    emoji: z.boolean().optional(),
  })
const anyText = z.union([
  plain(3000),
  z.strictObject({
    type: z.literal('mrkdwn'),
    text: z.string().min(1).max(3000),
    verbatim: z.boolean().optional(),
  }),
])
const button = z.strictObject({
  type: z.literal('button'),
  action_id: z.string().max(255),
  text: plain(75),
  style: z.enum(['primary', 'danger']).optional(),
  value: z.string().max(2000).optional(),
  url: z.url().max(3000).optional(),
})
const block = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('header'), text: plain(150) }),
  z.strictObject({ type: z.literal('section'), text: anyText, expand: z.boolean().optional() }),
  z.strictObject({ type: z.literal('context'), elements: z.array(anyText).min(1).max(10) }),
  z.strictObject({ type: z.literal('actions'), elements: z.array(button).min(1).max(25) }),
  z.strictObject({
    type: z.literal('input'),
    block_id: z.string().max(255),
    label: plain(2000),
    optional: z.boolean().optional(),
    element: z.object({
      type: z.literal('plain_text_input'),
      action_id: z.string().max(255),
      max_length: z.int().max(3000),
    }),
  }),
])
const modal = z.strictObject({
  type: z.literal('modal'),
  callback_id: z.string().max(255),
  private_metadata: z.string().max(3000),
  title: plain(24),
  submit: plain(24),
  close: plain(24),
  blocks: z.array(block).max(100),
})
const SCOPES: Record<string, string> = {
  'chat.postMessage': 'chat:write',
  'chat.update': 'chat:write',
  'chat.postEphemeral': 'chat:write',
  'users.info': 'users:read',
  'users.lookupByEmail': 'users:read.email',
}

export interface Posted {
  channel: string
  ts: string
  text: string
  blocks: Loose[]
}

export const wordsOf = ({ blocks }: Posted) =>
  blocks
    .flatMap((one) => [one, ...(one.elements ?? [])].map((part) => part.text?.text ?? part.text ?? ''))
    .join('\n')
export const buttonsOf = ({ blocks }: Posted): string[] =>
  blocks.at(-1).elements.map((one: Loose) => one.action_id)

/** Slack's Web API and Socket Mode on loopback, with its documented limits and errors, and the manifest's scopes. */
export class SlackServer {
  members: Loose[] = ['dana', 'omar', 'ines', 'audrey'].map((name) => ({
    id: `U${name.toUpperCase()}`,
    team_id: 'T1',
    profile: { email: `${name}@Example.com` },
  }))
  messages: Posted[] = []
  whispers: { user: string; text: string }[] = []
  views: Loose[] = []
  calls: { method: string; at: number }[] = []
  /** Seconds: the next post is answered 429. */
  rateLimit: number | undefined
  largestMessage = 12_000
  /** Holds up the answer to a post. */
  beforeAnswer: (() => Promise<unknown>) | undefined
  refusesSockets = false
  /** With it, clicks go there as signed HTTP. */
  requestUrl: string | undefined
  url = ''
  #triggers = new Set<string>()
  #server = createServer(async (request, response) => {
    const method = request.url?.split('/').at(-1) ?? ''
    const body = Object.fromEntries(new URLSearchParams(await text(request)))
    this.calls.push({ method, at: Date.now() })
    if (method === 'apps.connections.open' && this.refusesSockets) return void request.socket.destroy()
    if (method === 'chat.postMessage' && this.rateLimit) {
      response.writeHead(429, { 'retry-after': this.rateLimit }).end('{"ok":false,"error":"ratelimited"}')
      this.rateLimit = undefined
      return
    }
    const answer = this.#answer(method, request.headers.authorization?.slice(7) ?? body.token, body)
    if (method === 'chat.postMessage') await this.beforeAnswer?.()
    response.end(
      JSON.stringify(typeof answer === 'string' ? { ok: false, error: answer } : { ok: true, ...answer }),
    )
  })
  #sockets = new WebSocketServer({ server: this.#server }).on('connection', (socket) => {
    const pings = setInterval(() => socket.ping(), 5000)
    socket.on('close', () => clearInterval(pings)).send('{"type":"hello"}')
  })

  static async start() {
    const slack = new SlackServer()
    await once(slack.#server.listen(0, '127.0.0.1'), 'listening')
    slack.url = `http://127.0.0.1:${(slack.#server.address() as AddressInfo).port}/api/`
    return slack
  }

  get sockets(): WebSocket[] {
    return [...this.#sockets.clients]
  }

  stop() {
    for (const socket of this.sockets) socket.terminate()
    this.#server.close().closeAllConnections()
  }

  #answer(method: string, token: string | undefined, body: Loose): string | object {
    if (token !== (method === 'apps.connections.open' ? SLACK_ENV.SLACK_APP : SLACK_ENV.SLACK_BOT))
      return 'invalid_auth'
    if (SCOPES[method] && !(slackManifest() as Loose).oauth_config.scopes.bot.includes(SCOPES[method]))
      return 'missing_scope'
    const blocks = body.blocks && JSON.parse(body.blocks)
    if (blocks && !z.array(block).max(50).safeParse(blocks).success) return 'invalid_blocks'
    if (body.blocks?.length > this.largestMessage) return 'msg_blocks_too_long'
    if (body.text?.length > 4000) return 'msg_too_long'
    switch (method) {
      case 'auth.test':
        return { team: 'Example', team_id: 'T1' }
      case 'apps.connections.open':
        return { url: this.url.replace('http', 'ws') }
      case 'users.info': {
        const user = this.members.find(({ id }) => id === body.user)
        return user ? { user } : 'user_not_found'
      }
      case 'users.lookupByEmail': {
        const user = this.members.find(
          ({ profile, team_id }) => team_id === 'T1' && profile.email.toLowerCase() === body.email,
        )
        return user ? { user } : 'users_not_found'
      }
      case 'chat.postMessage': {
        if (body.channel !== ROOM && !this.members.some(({ id }) => id === body.channel))
          return 'channel_not_found'
        const place = {
          channel: body.channel.replace(/^U/, 'D'),
          ts: `1800000000.${this.messages.length + 100_000}`,
        }
        this.messages.push({ ...place, text: body.text, blocks })
        return place
      }
      case 'chat.update': {
        const message = this.messages.find(({ channel, ts }) => channel === body.channel && ts === body.ts)
        return message ? Object.assign(message, { text: body.text, blocks }) : 'message_not_found'
      }
      case 'chat.postEphemeral':
        this.whispers.push({ user: body.user, text: body.text })
        return {}
      case 'views.open':
        if (!this.#triggers.delete(body.trigger_id)) return 'invalid_trigger_id'
        if (!modal.safeParse(JSON.parse(body.view)).success) return 'invalid_arguments'
        this.views.push(JSON.parse(body.view))
        return {}
      default:
        return 'unknown_method'
    }
  }

  click(member: string, { channel, ts, blocks }: Posted, action_id: string) {
    const { value } = blocks.at(-1).elements.find((one: Loose) => one.action_id === action_id)
    const trigger_id = randomUUID()
    this.#triggers.add(trigger_id)
    const place = { channel: { id: channel }, message: { ts } }
    return this.#deliver({
      type: 'block_actions',
      team: null,
      user: { id: member },
      trigger_id,
      ...place,
      actions: [{ action_id, value }],
    })
  }

  /** Fills in the form that was opened last. */
  submit(member: string, value: string | null) {
    const view = this.views.at(-1)
    const [{ block_id, element }] = view.blocks
    const state = { values: { [block_id]: { [element.action_id]: { type: 'plain_text_input', value } } } }
    return this.#deliver({ type: 'view_submission', user: { id: member }, view: { ...view, state } })
  }

  /** Resolves to the acknowledgement. */
  async #deliver(payload: object): Promise<Loose> {
    if (this.requestUrl) {
      const answer = await postSigned(this.requestUrl, payload)
      if (answer.status !== 200) throw new Error(`The app answered ${answer.status}`)
      return JSON.parse((await answer.text()) || '{}')
    }
    const socket = this.sockets.at(-1) as WebSocket
    socket.send(
      JSON.stringify({
        type: 'interactive',
        envelope_id: randomUUID(),
        payload,
        accepts_response_payload: true,
      }),
    )
    return JSON.parse((await once(socket, 'message'))[0]).payload
  }
}

export function postSigned(url: string, payload: object, { secret = SLACK_ENV.SLACK_SIGNING, age = 0 } = {}) {
  const body = new URLSearchParams({ payload: JSON.stringify(payload) }).toString()
  const timestamp = String(Math.floor(Date.now() / 1000) - age)
  const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'x-slack-request-timestamp': timestamp,
    'x-slack-signature': signature,
  }
  return fetch(url, { method: 'POST', headers, body })
}
