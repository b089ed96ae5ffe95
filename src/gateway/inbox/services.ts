import { setTimeout as sleep } from 'node:timers/promises'
import { every } from '../background.ts'
import type { Gateway, Service } from '../gateway.ts'
import { followHistory } from './history.ts'
import { followQueue } from './reviews.ts'

const INTERVAL = 1000
/** A log that grows by fewer entries than this in this many milliseconds is quiet. */
const QUIET = { entries: 10, milliseconds: 20 }

/** Under load these take one step an interval and leave the rest to the gate; they catch up when it is quiet. */
export async function startServices(gateway: Gateway): Promise<Service[]> {
  const { feed } = gateway.store
  return [
    every(gateway, "cards' history and review queue", INTERVAL, async () => {
      const hasMore = await Promise.all([followHistory(gateway), followQueue(gateway)])
      if (!hasMore.includes(true)) return false
      const { seq } = feed
      await sleep(QUIET.milliseconds)
      return feed.seq - seq < QUIET.entries
    }),
  ]
}
