import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { afterAll, beforeAll, expect } from 'vitest'
import { type Action, type Decision, Yesonce } from '../src/index.ts'
import { startGateway, type TestGateway } from '../src/testing/gateway.ts'

export const BIN = fileURLToPath(new URL('../../dist/yesonce.js', import.meta.url))
/** A call for this amount expires after a second. */
export const HURRIED = 1

export interface Payment {
  order: string
  amount: number
}

const gated = {
  input: {
    type: 'object',
    required: ['order', 'amount'],
    properties: { order: { type: 'string' }, amount: { type: 'number' } },
  },
  approval: 'before_call',
  reason: 'Moves money.',
  decisions: ['approve', 'edit', 'reject', 'respond'],
  rules: [
    { name: 'hurried', when: `args.amount == ${HURRIED}.0`, approval: 'before_call', expires_in: '1s' },
  ],
}

/** A real gateway before a billing system that counts its calls. `refund` runs there, `credit` in the agent. */
export class World {
  gateway!: TestGateway
  agent!: Yesonce
  readonly payments: Payment[] = []

  #onAnswer = (_requestBody: string) => {}

  readonly #upstream = createServer(async (request, response) => {
    const body = await text(request)
    response.setHeader('content-type', 'application/json')
    if (request.url?.startsWith('/mail')) return response.end('{"text":"Please refund my order."}')
    if (request.url?.startsWith('/ledger')) return response.end('{"id":9007199254740993123,"total":1.50}')
    response.end(JSON.stringify(this.pay(JSON.parse(body))))
  })

  constructor(tools = {}) {
    beforeAll(async () => {
      await once(this.#upstream.listen(0, '127.0.0.1'), 'listening')
      const url = `http://127.0.0.1:${this.#upstream.address().port}`
      const open = { approval: 'none', reason: 'Read-only.' }
      const config = {
        people: { dana: { roles: ['admin'] }, ines: {} },
        agents: { bot: { owner: 'dana', tools: ['*'] } },
        tools: {
          refund: { http: { method: 'POST', url: `${url}/refunds` }, ...gated },
          credit: { caller: true, ...gated },
          read_mail: { http: { method: 'GET', url: `${url}/mail` }, untrusted: true, ...open },
          read_ledger: { http: { method: 'GET', url: `${url}/ledger` }, ...open },
          look_up: { caller: true, ...open },
          ask_dana: { ask: true, approval: 'before_call', reason: 'Only a person knows.' },
          ...tools,
        },
      }
      this.gateway = await startGateway({ config, bin: BIN })
      const [token] = await Promise.all([this.gateway.token('bot'), this.gateway.token('dana')])
      this.agent = new Yesonce({
        url: this.gateway.url,
        token,
        fetch: (url, init) => fetch(url, init).finally(() => this.#onAnswer(init.body ?? '')),
      })
    })
    afterAll(async () => {
      await this.gateway?.stop()
      this.#upstream.close().closeAllConnections()
    })
  }

  pay({ order, amount }: Payment) {
    this.payments.push({ order, amount })
    return { paid: amount }
  }

  /** The amounts that were really paid on an order. */
  paid(order: string) {
    return this.payments.filter((payment) => payment.order === order).map(({ amount }) => amount)
  }

  /** Every action whose arguments mention the text. */
  async actions(mention: string) {
    const { actions } = await this.agent.list({ limit: 500 })
    return actions.filter((action) => JSON.stringify(action.arguments).includes(mention))
  }

  /** Resolves when the gateway next answers a request that mentions the text. */
  watchProposals(mention: string) {
    return new Promise<void>((resolve) => {
      this.#onAnswer = (body) => body.includes(mention) && resolve()
    })
  }

  async waiting(mention: string): Promise<Action> {
    const find = async () => (await this.actions(mention)).find(({ status }) => status === 'pending_approval')
    await expect.poll(find, { interval: 100, timeout: 50_000 }).toBeDefined()
    return (await find()) as Action
  }

  async decide(mention: string, decision: Decision = { type: 'approve' }) {
    return this.gateway.decide('dana', await this.waiting(mention), decision)
  }
}

export const newOrder = () => `order-${randomUUID()}`
