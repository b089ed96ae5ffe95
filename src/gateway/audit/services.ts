import { every } from '../background.ts'
import type { Gateway, Service } from '../gateway.ts'
import { expireContent } from './retention.ts'
import { sealLog } from './seal.ts'

const TICK = 1000
const PURGE_INTERVAL = 60_000
const ARCHIVE_RETRY = 10_000

/** Each reads the configuration afresh, so a reload can turn it on or off. */
export async function startServices(gateway: Gateway): Promise<Service[]> {
  return [startSealer(gateway), startArchiver(gateway), startRetention(gateway)]
}

function startSealer(gateway: Gateway): Service {
  let sealed = -1
  const seal = async (stopped: AbortSignal): Promise<void> => {
    if (gateway.store.feed.seq > sealed) sealed = (await sealLog(gateway, stopped)).size
  }
  const sealer = every(gateway, 'audit sealer', TICK, seal)
  return {
    // Otherwise the last second's entries could be changed unnoticed for as long as the gateway is off.
    async stop() {
      await sealer.stop()
      await Promise.allSettled(gateway.sending)
      await seal(AbortSignal.timeout(TICK)).catch((err) =>
        gateway.log.warn({ err }, 'The last entries are not sealed'),
      )
    },
  }
}

function startArchiver(gateway: Gateway): Service {
  let archived = -1
  let due = 0
  let failure: unknown
  gateway.events.addEventListener('reload', () => {
    archived = -1
    due = 0
  })
  return every(gateway, 'audit archive', TICK, async (stopped) => {
    const { archive } = gateway.loaded.config.audit
    if (!archive || gateway.store.feed.seq <= archived) return
    if (performance.now() >= due) {
      try {
        archived = (await (await import('./archive.ts')).archiveLog(gateway, stopped)).size
        failure = undefined
      } catch (error) {
        failure = stopped.aborted ? undefined : error
      }
      due = performance.now() + (failure ? Math.min(archive.every, ARCHIVE_RETRY) : archive.every)
    }
    // Thrown between attempts too, or the wait would be logged as a recovery.
    if (failure) throw failure
  })
}

function startRetention(gateway: Gateway): Service {
  let needsPurge = false
  let purgeDue = 0
  return every(gateway, 'retention', TICK, async () => {
    const hasMore = await expireContent(gateway)
    needsPurge ||= hasMore
    if (!hasMore && needsPurge && performance.now() >= purgeDue) {
      needsPurge = !(await gateway.store.database.purge())
      purgeDue = performance.now() + PURGE_INTERVAL
    }
    return hasMore
  })
}
