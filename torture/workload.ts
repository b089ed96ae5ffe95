import { setTimeout as sleep } from 'node:timers/promises'
import { headersFor, send } from '../rig/http.ts'
import type { ActionView } from '../src/contract/actions.ts'
import type { Fleet } from './fleet.ts'
import type { Random } from './random.ts'

const AMOUNT = 100
const EDITED_AMOUNT = 7
/** Long enough that the arguments are stored apart from their action. */
const NOTE = 'Thank you. '.repeat(300)

/** What the agents and reviewers did and were told about one order. */
export interface Order {
  tool: string
  /** Approvals that were sent, answered or not, as `PERSON AMOUNT`. */
  yeses: string[]
  /** Every action id that the gateway gave for it. */
  ids: Set<string>
  /** Acknowledged decisions, as `PERSON TYPE`. */
  decisions: string[]
  /** Every status that the gateway gave for it. */
  statuses: Set<string>
}

export interface Workload {
  orders: Map<string, Order>
  /** Answers that no fault excuses. */
  surprises: string[]
}

/** Asks a node at random, and another for as long as none answers. */
export async function ask<Answer>(
  fleet: Fleet,
  random: Random,
  who: string,
  path: string,
  body?: object,
  key?: string,
): Promise<{ status: number; answer: Answer }> {
  const headers = { ...headersFor(fleet.tokens[who] as string), ...(key && { 'idempotency-key': key }) }
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(10 + random.next() * 60)) {
    const { pool } = random.pick(fleet.members)
    const reply = await send(pool, body ? 'POST' : 'GET', path, headers, body && JSON.stringify(body)).catch(
      () => undefined,
    )
    if (reply && reply.status !== 503) return { status: reply.status, answer: JSON.parse(reply.text) }
  }
  throw new Error('The gateway did not recover by itself within two minutes.')
}

/** One order from proposal to decisions, with everything that may race racing. */
export async function playOrder(
  fleet: Fleet,
  { orders, surprises }: Workload,
  random: Random,
): Promise<void> {
  const name = `order-${orders.size}`
  const tool = random.pick(['pay', 'pay', 'pay', 'pay', 'wire', 'wire', 'look', 'hurry'])
  const order: Order = { tool, yeses: [], ids: new Set(), decisions: [], statuses: new Set() }
  orders.set(name, order)
  const act = async (
    who: string,
    path: string,
    body: object,
    key?: string,
  ): Promise<ActionView | undefined> => {
    const { status, answer } = await ask<ActionView>(fleet, random, who, path, body, key)
    if (status >= 300 && status !== 409) surprises.push(`${name}: ${status} ${JSON.stringify(answer)}`)
    if (status >= 300) return undefined
    order.ids.add(answer.action_id)
    order.statuses.add(answer.status)
    return answer
  }
  const argumentsWith = (amount: number): object => ({
    order: name,
    amount,
    note: random.next() < 0.2 ? NOTE : '',
  })
  const proposal = { tool, arguments: argumentsWith(AMOUNT) }
  const propose = (): Promise<ActionView | undefined> => act('bot', '/v1/actions?wait=0', proposal, name)
  const [action] = await Promise.all(random.next() < 0.2 ? [propose(), propose()] : [propose()])
  if (action?.status !== 'pending_approval') return

  const path = `/v1/actions/${action.action_id}`
  const decide = async (who: string, type: string): Promise<void> => {
    const edit = type === 'edit' ? { arguments: argumentsWith(EDITED_AMOUNT) } : undefined
    if (type !== 'reject') order.yeses.push(`${who} ${edit ? EDITED_AMOUNT : AMOUNT}`)
    if (await act(who, `${path}/decisions`, { type, digest: action.digest, ...edit }))
      order.decisions.push(`${who} ${type}`)
  }
  const moves: (() => Promise<unknown>)[] = []
  for (const who of tool === 'wire' ? ['omar', 'ines'] : ['dana']) {
    if (random.next() < 0.93) moves.push(() => decide(who, 'approve'))
    for (const [type, share] of [
      ['approve', 0.3],
      ['reject', 0.08],
      ['edit', 0.05],
    ] as const) {
      if (random.next() < share) moves.splice(random.next() * (moves.length + 1), 0, () => decide(who, type))
    }
  }
  if (random.next() < 0.05) moves.unshift(() => act('bot', `${path}/cancel`, {}))
  if (tool === 'hurry') await sleep(random.next() * 50)
  await Promise.all(moves.map((move) => move()))
}
