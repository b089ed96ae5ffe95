import type { Action } from '../../core/action.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { directoryNow } from '../../gateway/inbox/seats.ts'
import { storedAction } from '../../store/actions.ts'
import { saveCard } from '../../store/notify/cards.ts'
import { insertNotices } from '../../store/notify/outbox.ts'
import type { PostedCard } from '../../store/notify/tables.ts'
import type { Tx } from '../../store/transaction.ts'
import type { Channel } from '../channels/channel.ts'
import { actionMessage } from '../messages/action.ts'
import { compose, mayRead } from '../messages/compose.ts'
import { eventOf } from '../messages/event.ts'
import type { Parcel } from './parcels.ts'
import { ROOM, refreshOf } from './queue.ts'

/** A card, and its action as the card shows it. */
export interface Drawn {
  card: PostedCard
  action: Action
}

/** Draws the parcel from how things stand now and sends it, unless it is no longer news. */
export async function sendParcel(
  gateway: Gateway,
  channel: Channel,
  parcel: Parcel,
  signal: AbortSignal,
): Promise<Drawn | undefined> {
  const [first] = parcel
  // A name can pass to a channel of another kind while notices are owed.
  if ('post' in channel !== (first.kind === 'event')) return undefined
  if ('post' in channel) {
    await channel.post(first.id, await eventOf(gateway, first), signal)
    return undefined
  }
  const to = directoryNow(gateway).get(first.recipient)
  if (first.recipient !== ROOM && !to) return undefined
  if (first.kind === 'refresh') {
    const card: PostedCard = JSON.parse(first.doc as string)
    const action = await storedAction(gateway.store.db, card.action_id)
    if (!mayRead(to, action)) return undefined
    await channel.update?.(card.ref, await actionMessage(gateway, action, { ...card, id: first.id }), signal)
    return { card, action }
  }
  const composed = await compose(gateway, parcel, to)
  const ref = composed && (await channel.send(composed.message, to, signal))
  if (!ref || !composed.asking) return undefined
  const { notice, action } = composed.asking
  const { recipient, kind, seq } = notice
  const card = {
    action_id: action.id,
    channel: notice.channel,
    ref,
    recipient,
    kind,
    seq,
    created_at: gateway.store.now(),
  }
  return { card, action }
}

/** Remembers a card. If its action moved on while it was on its way, nobody else will know to update it. */
export async function keepCard(tx: Tx, { card, action }: Drawn): Promise<void> {
  const db = await tx.sql()
  await saveCard(db, card)
  const current = (await tx.getAction(action.id)) as Action
  if (current.status !== action.status || current.decisions.length !== action.decisions.length) {
    await insertNotices(db, [refreshOf(card, tx.now)])
  }
}
