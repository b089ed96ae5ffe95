import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { type EntryHeader, headersAfter } from '../store/entries.ts'
import { readMark } from '../store/marks.ts'
import type { Tx } from '../store/transaction.ts'
import type { Gateway, Records, Service } from './gateway.ts'

/**
 * Runs `work` now and then every `milliseconds`, or again at once if it returns true. A failure is logged
 * when it starts, and tried again.
 */
export function every(
  { log }: Pick<Gateway, 'log'>,
  name: string,
  milliseconds: number,
  work: (stopped: AbortSignal) => Promise<unknown>,
): Service {
  const stopper = new AbortController()
  const { signal } = stopper
  const loop = (async (): Promise<void> => {
    let isFailing = false
    while (!signal.aborted) {
      let hasMore = false
      try {
        hasMore = (await work(signal)) === true
        if (isFailing) log.info(`The ${name} works again`)
        isFailing = false
      } catch (error) {
        if (!isFailing) log.error({ err: error }, `The ${name} failed and will keep trying`)
        isFailing = true
      }
      await (hasMore ? nextTurn() : sleep(milliseconds, undefined, { signal }).catch(() => {}))
    }
  })()
  return {
    stop() {
      stopper.abort()
      return loop
    },
  }
}

/**
 * Hands the next entries after the cursor `name` to `handle`, and moves the cursor in the same transaction,
 * so each entry is handled once across crashes and nodes. True if there may be more.
 */
export async function followLog(
  { store }: Pick<Records, 'store'>,
  name: string,
  handle: (tx: Tx, entries: EntryHeader[]) => Promise<void>,
  limit = 500,
): Promise<boolean> {
  const key = `cursor:${name}`
  const cursor = (await readMark<number>(store.db, key)) ?? 0
  const entries = await headersAfter(store.db, cursor, limit)
  const last = entries.at(-1)
  if (!last) return false
  return store.write(async (tx) => {
    if (((await tx.getMark<number>(key)) ?? 0) !== cursor) return true
    await handle(tx, entries)
    tx.putMark(key, last.seq)
    return entries.length === limit
  })
}
