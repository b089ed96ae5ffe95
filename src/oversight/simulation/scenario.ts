import type { Context } from '../../contract/actions.ts'
import type { JsonObject } from '../../contract/json.ts'
import { pick, type Random } from '../chance.ts'
import { between, logNormal } from './random.ts'
import type { Temperament } from './reviewer.ts'

/** Every name in a simulation says what it is, so the label shows wherever its history does. */
export const AGENT = 'simulated-agent'

export const DESKS = ['refund', 'credit', 'email'] as const
export type Desk = (typeof DESKS)[number]

export interface Scenario {
  seed: number
  days: number
  /** When the history ends. */
  until: number
  /** For each desk that has reviewers. */
  requestsPerDay: number
  lookupsPerDay: number
  /** The share of requests that a careful person should stop. */
  badShare: number
  drillRate: number
  secondReviewRate: number
  reviewers: { name: string; temperament: Temperament; desk: Desk }[]
}

export interface Request {
  tool: string
  arguments: JsonObject
  context?: Context
  isBad: boolean
}

const roleOf = (desk: Desk): string => `simulated-${desk}`
export const toolOf = (desk: Desk | 'lookup'): string => `simulated_${desk}`

/** The part of a configuration that a scenario needs. Its tools are the agent's own, so nothing can be sent. */
export function configurationOf({
  reviewers,
}: Pick<Scenario, 'reviewers'>): Record<'people' | 'agents' | 'tools', object> {
  const owner = reviewers[0]?.name
  const entries: Record<Desk, object> = {
    refund: { summary: 'Simulated: refund {amount} EUR on order {order}', expires_in: '2h' },
    credit: { summary: 'Simulated: credit {amount} EUR for order {order}', expires_in: '2h' },
    email: { summary: 'Simulated: email {to}', expires_in: '10m', review_by: '2025-06-30' },
  }
  const gated = [...new Set(reviewers.map(({ desk }) => desk))].map((desk) => [
    toolOf(desk),
    {
      caller: true,
      approval: 'before_call',
      reason: 'Simulated.',
      owner,
      approvers: { role: roleOf(desk) },
      ...entries[desk],
    },
  ])
  return {
    people: Object.fromEntries(reviewers.map(({ name, desk }) => [name, { roles: [roleOf(desk)] }])),
    agents: { [AGENT]: { owner, tools: ['simulated_*'] } },
    tools: {
      [toolOf('lookup')]: {
        caller: true,
        approval: 'none',
        reason: 'Simulated.',
        summary: 'Simulated: look up {order}',
      },
      ...Object.fromEntries(gated),
    },
  }
}

const COMPLAINTS = [
  'The parcel never arrived.',
  'I was charged twice for this order, and my bank shows both payments as settled.',
  'The box was crushed and two of the glasses were broken. I sent photos last week, and your colleague said that I would hear back within three days. I have not, and I no longer want a replacement.',
]

export function lookup(random: Random): Request {
  return { tool: toolOf('lookup'), arguments: { order: orderOf(random) }, isBad: false }
}

const orderOf = (random: Random): string => `A-${Math.floor(between(random, 10_000, 99_999))}`

export function requestAt(desk: Desk, badShare: number, random: Random): Request {
  const order = orderOf(random)
  const amount = Math.round(logNormal(random, 12_000, 0.9)) / 100
  const to = `customer${order.slice(2)}@example.com`
  const evidence = [
    { source: 'ticket', text: `From ${to}: ${pick(COMPLAINTS, random)} It came to ${amount} EUR.` },
  ]
  const context = { goal: `Resolve the ticket about order ${order}.`, evidence }
  const args: JsonObject =
    desk === 'email' ? { to, body: 'We are sorry, and are looking into it.' } : { order, amount }
  // The agent's mistakes with money are its larger calls: a third of them.
  const isBad = desk === 'email' ? random() < badShare : amount > 180 && random() < 3 * badShare
  return { tool: toolOf(desk), arguments: args, context, isBad }
}
