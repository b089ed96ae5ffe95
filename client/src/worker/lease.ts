import { setTimeout as sleep } from 'node:timers/promises'
import { watchdog } from '../backoff.ts'
import { freshKey } from '../keys.ts'
import type { Run } from '../run.ts'

/**
 * Does `work` unless another worker holds the run's lease, and says whether it did. The lease lasts `length`
 * milliseconds and is renewed meanwhile. `lost` aborts once another worker could have taken it.
 */
export async function underLease(
  run: Run,
  length: number,
  work: (lost: AbortSignal) => Promise<void>,
): Promise<boolean> {
  const { onError } = run.yesonce.transport
  const holder = freshKey()
  const take = (signal?: AbortSignal): Promise<boolean> => run.lease(holder, length / 1000, { signal })
  if (!(await take())) return false

  const done = new AbortController()
  // Shorter than the lease, which began before its grant arrived.
  const held = watchdog(length * 0.9, undefined, `The lease on run ${run.id} was lost.`)
  async function renew(): Promise<void> {
    while (!held.signal.aborted) {
      await sleep(length / 4, undefined, { signal: done.signal })
      // Not cut short when the work is done, or it could arrive after the release.
      if (await take(held.signal)) held.touch()
    }
  }
  const renewing = renew().catch((error) => done.signal.aborted || onError(error))
  try {
    await work(held.signal)
    return true
  } finally {
    done.abort()
    await renewing
    held.stop()
    await run.lease(holder, 0).catch(onError)
  }
}
