import { once } from 'node:events'
import { every } from '../../gateway/background.ts'
import type { Gateway, Service } from '../../gateway/gateway.ts'
import { readMark } from '../../store/marks.ts'
import {
  deleteNotices,
  dueNotices,
  foldedNotices,
  leaseNotices,
  recordFailure,
  releaseLease,
  renewLease,
} from '../../store/notify/outbox.ts'
import type { Notice } from '../../store/notify/tables.ts'
import { randomText } from '../../store/random.ts'
import type { Tx } from '../../store/transaction.ts'
import { type Channel, DeliveryError, describeFailure, TIMEOUT } from '../channels/channel.ts'
import { nextAttempt } from './backoff.ts'
import { pauseMark } from './health.ts'
import { lanesOf, type Parcel } from './parcels.ts'
import { type Drawn, keepCard, sendParcel } from './send.ts'

const INTERVAL = 200
/** Short, so that what a dead node held soon moves on. A live one renews it. */
const LEASE = 15_000
const BATCH = 100
const LARGEST_DIGEST = 1000
const LANES = 8
/** After this many failures in a row the channel is taken to be down, and rests. */
const OUTAGE = 8
const OUTAGE_REST = 5000
/** How long a node that is stopping waits for messages on their way. */
const GRACE = 2000

/** Delivers one channel's notices, at least once. Each channel has its own loop, so none holds up another. */
export function startDelivery(gateway: Gateway, name: string, open: () => Promise<Channel>): Service {
  const { store } = gateway
  return every(gateway, `delivery to the channel ${name}`, INTERVAL, async (stopped) => {
    if ((await dueNotices(store.db, name, store.now(), 1)).length === 0) return false
    if (store.now() < ((await readMark<number>(store.db, pauseMark(name))) ?? 0)) return false
    await new Round(gateway, name, open, stopped).run()
    return true
  })
}

/** The sending of what one lease holds. */
class Round {
  readonly #gateway: Gateway
  readonly #name: string
  readonly #open: () => Promise<Channel>
  readonly #stopped: AbortSignal
  readonly #lease = randomText(12)
  #failures = 0
  #isPaused = false

  constructor(gateway: Gateway, name: string, open: () => Promise<Channel>, stopped: AbortSignal) {
    this.#gateway = gateway
    this.#name = name
    this.#open = open
    this.#stopped = stopped
  }

  async run(): Promise<void> {
    const { store, loaded } = this.#gateway
    const lanes = lanesOf(await store.write((tx) => this.#claim(tx)), loaded.config.routing.digest.after)
    const renew = (): Promise<void> =>
      store.write(async (tx) => renewLease(await tx.sql(), this.#lease, tx.now + LEASE))
    const renewal = setInterval(() => void renew().catch(() => {}), LEASE / 3)
    const work = async (): Promise<void> => {
      for (let lane = lanes.shift(); lane; lane = lanes.shift()) {
        for (const parcel of lane) if (!this.#isPaused && !this.#stopped.aborted) await this.#deliver(parcel)
      }
    }
    const results = await Promise.allSettled(Array.from({ length: LANES }, work))
    clearInterval(renewal)
    await store.write(async (tx) => releaseLease(await tx.sql(), this.#lease, tx.now))
    for (const result of results) if (result.status === 'rejected') throw result.reason
  }

  async #claim(tx: Tx): Promise<Notice[]> {
    const db = await tx.sql()
    const due = await dueNotices(db, this.#name, tx.now, BATCH)
    const notices = new Map(due.map((notice) => [notice.id, notice]))
    for (const recipient of new Set(due.filter(({ folded }) => folded).map((notice) => notice.recipient))) {
      if (notices.size > LARGEST_DIGEST) break
      for (const notice of await foldedNotices(db, this.#name, recipient, tx.now, LARGEST_DIGEST))
        notices.set(notice.id, notice)
    }
    if (notices.size > 0) await leaseNotices(db, [...notices.keys()], this.#lease, tx.now + LEASE)
    return [...notices.values()]
  }

  async #deliver(parcel: Parcel): Promise<void> {
    let drawn: Drawn | undefined
    try {
      drawn = await this.#attempt(parcel)
    } catch (error) {
      if (!this.#stopped.aborted) await this.#fail(parcel, error)
      return
    }
    this.#failures = 0
    await this.#gateway.store.write(async (tx) => {
      await deleteNotices(
        await tx.sql(),
        parcel.map(({ id }) => id),
      )
      if (drawn) await keepCard(tx, drawn)
    })
  }

  /** Not every library can be aborted, so the wait ends either way. */
  async #attempt(parcel: Parcel): Promise<Drawn | undefined> {
    const aborter = new AbortController()
    const giveUp = (): void =>
      aborter.abort(new DeliveryError(`No answer came in ${TIMEOUT / 1000} seconds.`))
    const timers = [setTimeout(giveUp, TIMEOUT)]
    const hurry = (): number => timers.push(setTimeout(giveUp, GRACE))
    this.#stopped.addEventListener('abort', hurry)
    try {
      return await Promise.race([
        once(aborter.signal, 'abort').then(() => Promise.reject(aborter.signal.reason)),
        this.#open().then((channel) => sendParcel(this.#gateway, channel, parcel, aborter.signal)),
      ])
    } finally {
      this.#stopped.removeEventListener('abort', hurry)
      for (const timer of timers) clearTimeout(timer)
    }
  }

  async #fail(parcel: Parcel, cause: unknown): Promise<void> {
    const { store, secrets, log } = this.#gateway
    const { permanent, retryAfter } =
      cause instanceof DeliveryError ? cause.advice : ({} as DeliveryError['advice'])
    const error = describeFailure(cause, secrets)
    const rest = retryAfter ?? (!permanent && ++this.#failures >= OUTAGE ? OUTAGE_REST : undefined)
    if (rest !== undefined) this.#isPaused = true
    const youngest = parcel.reduce((a, b) => (b.created_at > a.created_at ? b : a))
    if (youngest.error !== error) log.warn({ channel: this.#name, error }, 'A notice could not be delivered')
    await store.write(async (tx) => {
      const due_at = permanent ? null : nextAttempt(youngest, tx.now, retryAfter)
      await recordFailure(
        await tx.sql(),
        parcel.map(({ id }) => id),
        this.#lease,
        { error, due_at },
      )
      const key = pauseMark(this.#name)
      if (rest) tx.putMark(key, Math.max(tx.now + rest, (await tx.getMark<number>(key)) ?? 0))
    })
  }
}
