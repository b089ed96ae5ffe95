import type { Records } from '../../gateway/gateway.ts'
import { forgetCards, longSettledIds } from '../../store/notify/cards.ts'
import { abandonedNoticeIds, deleteNotices } from '../../store/notify/outbox.ts'
import { registryIn } from '../registry.ts'

const KEPT = 7 * 86_400_000
const SLICE = 500

/** Forgets old failures, the notices of removed channels, and where old cards are. True if there may be more. */
export async function prune({ store }: Records): Promise<boolean> {
  const before = store.now() - KEPT
  const channels = registryIn(store.settings).channels.map(({ name }) => name)
  const notices = await abandonedNoticeIds(store.db, channels, before, SLICE)
  if (notices.length > 0) await store.write(async (tx) => deleteNotices(await tx.sql(), notices))
  const actions = await longSettledIds(store.db, before, SLICE)
  if (actions.length > 0) await store.write(async (tx) => forgetCards(await tx.sql(), actions))
  return notices.length === SLICE || actions.length === SLICE
}
