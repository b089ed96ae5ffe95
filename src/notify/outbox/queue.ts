import type { Config } from '../../config/schema.ts'
import type { Directory } from '../../core/people.ts'
import { insertNotices } from '../../store/notify/outbox.ts'
import type { Notice, NoticeKind, PostedCard } from '../../store/notify/tables.ts'
import { randomText } from '../../store/random.ts'
import type { Tx } from '../../store/transaction.ts'
import { covers, type Listing, registryIn } from '../registry.ts'

export const ROOM = ''

/** What a Slack room learns from its card being updated, and a drill's reviewer too. */
const SHOWN_BY_CARD: readonly NoticeKind[] = ['rejected', 'expired', 'drill']

interface Pace {
  until: number
  count: number
  /** The period before this one overflowed, so the flood is still on. */
  flooded: boolean
}

export interface News {
  kind: NoticeKind
  action: { id: string; tool: string; agent: string }
  people: readonly string[]
  /** Whether shared rooms hear of it too. */
  rooms: boolean
  seq?: number | undefined
  /** A digest may not hold it back beyond this. */
  notAfter?: number | undefined
}

let queued = 0

export function newNotice(now: number, fields: Pick<Notice, 'channel' | 'kind'> & Partial<Notice>): Notice {
  // Ids sort in the order of queueing, which is the order of sending.
  const order = `${now.toString(36).padStart(9, '0')}${(queued++ % 36 ** 4).toString(36).padStart(4, '0')}`
  return {
    id: `msg_${order}${randomText(9)}`,
    recipient: ROOM,
    action_id: null,
    seq: null,
    doc: null,
    folded: 0,
    created_at: now,
    due_at: now,
    lease: null,
    attempts: 0,
    error: null,
    ...fields,
  }
}

export function refreshOf(card: PostedCard, now: number): Notice {
  const { channel, recipient, action_id } = card
  return newNotice(now, { kind: 'refresh', channel, recipient, action_id, doc: JSON.stringify(card) })
}

/** Gathers one command's notices, to be written with one statement. */
export class Queue {
  readonly #tx: Tx
  readonly #directory: Directory
  readonly #digest: Config['routing']['digest']
  readonly #notices: Notice[] = []

  constructor(tx: Tx, directory: Directory, { routing }: Config) {
    this.#tx = tx
    this.#directory = directory
    this.#digest = routing.digest
  }

  add(notice: Notice): void {
    this.#notices.push(notice)
  }

  async tell(news: News): Promise<void> {
    const { now, settings } = this.#tx
    const { kind, action, seq = null, notAfter = Number.POSITIVE_INFINITY } = news
    for (const channel of registryIn(settings).channels) {
      if (!covers(channel, action) || (seq !== null && seq <= channel.since)) continue
      for (const recipient of this.#recipientsOn(channel, news)) {
        const digestAt = await this.#digestTime(channel.name, recipient)
        const held = digestAt !== undefined && { folded: 1, due_at: Math.min(digestAt, notAfter) }
        this.add(
          newNotice(now, { kind, channel: channel.name, recipient, action_id: action.id, seq, ...held }),
        )
      }
    }
  }

  async save(): Promise<void> {
    if (this.#notices.length > 0) await insertNotices(await this.#tx.sql(), this.#notices.splice(0))
  }

  #recipientsOn({ kind: medium, reaches }: Listing, { kind, people, rooms }: News): readonly string[] {
    if (reaches === 'program') return []
    if (medium === 'slack' && (reaches === 'room' ? SHOWN_BY_CARD.includes(kind) : kind === 'drill'))
      return []
    if (reaches === 'room') return rooms ? [ROOM] : []
    return people.filter((name) => medium !== 'email' || this.#directory.get(name)?.email)
  }

  /** Counts a message to this recipient. If it is one too many: when the digest goes out. */
  async #digestTime(channel: string, recipient: string): Promise<number | undefined> {
    const { after, per } = this.#digest
    const { now } = this.#tx
    const key = `pace:${channel}:${recipient}`
    const last = await this.#tx.getMark<Pace>(key)
    const pace =
      last && now < last.until
        ? { ...last, count: last.count + 1 }
        : { until: now + per, count: 1, flooded: !!last && last.count > after && now < last.until + per }
    this.#tx.putMark(key, pace)
    return pace.flooded || pace.count > after ? pace.until : undefined
  }
}
