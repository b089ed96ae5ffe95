import { setTimeout as sleep } from 'node:timers/promises'
import { YesonceError } from '../../contract/errors.ts'
import type { DrillRequest, StartedDrill } from '../../contract/oversight.ts'
import { GATEWAY } from '../../core/people.ts'
import type { Gateway, Records } from '../../gateway/gateway.ts'
import type { EntryHeader } from '../../store/entries.ts'
import { readMark } from '../../store/marks.ts'
import { randomText } from '../../store/random.ts'
import type { Tx } from '../../store/transaction.ts'
import { unforeseeable } from '../chance.ts'
import { endOwnRun } from './run.ts'
import { isDrilled, requireDrills, startDrill } from './start.ts'

const ORDERS = 'drill-orders'
const MOST_ORDERS = 100
/** A drill follows a real request by up to this long, so drills keep the stream's hours without its rhythm. */
const SPREAD = 5 * 60_000
const PATIENCE = 20_000
const ENDED = ['drill.caught', 'drill.missed', 'action.expired', 'action.cancelled']

interface Order extends DrillRequest {
  at: number
  /** Set when a command waits for the answer. */
  ticket?: string
}
type Answer = { started: StartedDrill } | { refusal: string }

const answerMark = (ticket: string): string => `drill-answer:${ticket}`
const ordersIn = async (tx: Tx): Promise<Order[]> => (await tx.getMark<Order[]>(ORDERS)) ?? []

/** Each real request that waits may bring a drill of the same tool after it. */
export async function scheduleDrills({ loaded }: Gateway, tx: Tx, entries: EntryHeader[]): Promise<void> {
  const { drills } = loaded.config
  for (const { type, at, facts, action_id } of entries) {
    if (ENDED.includes(type) && JSON.parse(facts).drill) await endOwnRun(tx, action_id as string)
    if (type !== 'action.requested' || !drills || unforeseeable() >= drills.rate) continue
    const { verdict, tool, drill } = JSON.parse(facts)
    if (verdict !== 'before_call' || drill || !isDrilled(drills, tool)) continue
    const orders = await ordersIn(tx)
    if (orders.length < MOST_ORDERS)
      tx.putMark(ORDERS, [...orders, { tool, at: at + unforeseeable() * SPREAD }])
  }
}

/** An order is taken off the list first, so a crash loses a drill and never doubles one. */
export async function startDueDrills(gateway: Gateway): Promise<void> {
  const { store, log } = gateway
  if (!(await readMark<Order[]>(store.db, ORDERS))?.some(({ at }) => at <= store.now())) return
  const due = await store.write(async (tx) => {
    const orders = await ordersIn(tx)
    tx.putMark(
      ORDERS,
      orders.filter(({ at }) => at > tx.now),
    )
    // One that is long overdue, after an outage, would arrive when no agent is at work.
    return orders.filter(({ at }) => at <= tx.now && at > tx.now - 2 * SPREAD)
  })
  for (const { ticket, tool, template } of due) {
    const answer = await startDrill(gateway, GATEWAY, { tool, template }).then(
      (started): Answer => ({ started }),
      (error): Answer => {
        if (!(error instanceof YesonceError)) throw error
        return { refusal: error.message }
      },
    )
    if (ticket) await store.write((tx) => tx.putMark(answerMark(ticket), answer))
    else if ('refusal' in answer) log.warn({ tool }, `A drill was due and did not start. ${answer.refusal}`)
  }
}

/** For the command line. Only a running gateway knows its tools, so the order goes to it through the database. */
export async function orderDrill({ store, loaded }: Records, wanted: DrillRequest): Promise<StartedDrill> {
  requireDrills(loaded.config)
  const ticket = randomText(12)
  await store.write(async (tx) =>
    tx.putMark(ORDERS, [...(await ordersIn(tx)), { ...wanted, ticket, at: tx.now }]),
  )
  let answer: Answer | undefined
  for (const end = Date.now() + PATIENCE; !answer && Date.now() < end; ) {
    await sleep(100)
    answer = await readMark<Answer>(store.db, answerMark(ticket))
  }
  await store.write(async (tx) => {
    tx.putMark(answerMark(ticket), undefined)
    tx.putMark(
      ORDERS,
      (await ordersIn(tx)).filter((order) => order.ticket !== ticket),
    )
  })
  if (answer && 'started' in answer) return answer.started
  throw new Error(
    answer?.refusal ??
      'No gateway answered. Start `yesonce serve`, or reload it if drills were just turned on.',
  )
}
