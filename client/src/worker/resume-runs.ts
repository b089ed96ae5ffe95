import { setMaxListeners } from 'node:events'
import { backOff } from '../backoff.ts'
import type { Yesonce } from '../client.ts'
import { pauseOf, type Run } from '../run.ts'
import { isWaiting } from '../status.ts'
import type { Abortable } from '../types.ts'
import { type CursorStore, fileCursor } from './cursor.ts'
import { underLease } from './lease.ts'
import { slots } from './slots.ts'

export type { CursorStore }

export interface WorkerOptions extends Abortable {
  /** A file's path, or a store of your own. */
  cursor: string | CursorStore
  /**
   * Continues a paused run. Called again, with growing gaps, if it throws or the worker dies in it.
   * `signal` aborts if this worker loses the run's lease.
   */
  resume(run: Run, lease: { signal: AbortSignal }): unknown
  /** How many runs are continued at a time. Default: 4. */
  concurrency?: number
  /** Milliseconds after which another worker may take a run from one that has gone silent. Default: 30,000. */
  lease?: number
}

const LONGEST_GAP = 30_000

/** A run that needs looking at. The saved cursor stays before `firstSeq` until that is done. */
interface Watch {
  firstSeq: number
  /** Aborted by the run's next event. */
  news?: AbortController
  done?: Promise<void>
}

/**
 * Follows the agent's events and continues each paused run once none of its actions is waiting.
 * Resolves after `signal` aborts and the runs in hand are done. Several workers share the runs by leases.
 */
export async function resumeRuns(yesonce: Yesonce, options: WorkerOptions): Promise<void> {
  const { concurrency = 4, lease = 30_000 } = options
  const { onError } = yesonce.transport
  const store = typeof options.cursor === 'string' ? fileCursor(options.cursor) : options.cursor
  const stopping = new AbortController()
  const signal = AbortSignal.any([stopping.signal, ...(options.signal ? [options.signal] : [])])
  setMaxListeners(0, signal)
  const inSlot = slots(concurrency)
  const watches = new Map<string, Watch>()
  let seen = (await store.load()) ?? 0
  let saved = seen
  let saving = Promise.resolve()

  function saveCursor(): void {
    saving = saving
      .then(async () => {
        const [oldest] = watches.values()
        const cursor = oldest ? oldest.firstSeq - 1 : seen
        if (cursor > saved) await store.save(cursor)
        saved = cursor
      })
      .catch(onError)
  }

  async function duePause(run: Run): Promise<ReturnType<typeof pauseOf>> {
    const record = await run.get({ signal })
    return record.ended_at || record.actions.some(isWaiting) ? undefined : pauseOf(record)
  }

  /** Resolves to whether the run can be left until its next event: not while a worker that may die has it. */
  async function visit(run: Run): Promise<boolean> {
    if (!(await duePause(run))) return true
    return underLease(run, lease, async (lost) => {
      // The lease's last holder may have continued it since.
      const pause = await duePause(run)
      if (!pause) return
      await options.resume(run, { signal: lost })
      const after = await run.get()
      if (!after.ended_at && pauseOf(after)?.yesonce_pause === pause.yesonce_pause)
        await run.save(pause.saved)
    })
  }

  async function follow(run: Run, watch: Watch): Promise<void> {
    for (let attempt = 0; !signal.aborted; attempt++) {
      const news = new AbortController()
      watch.news = news
      try {
        const canLeave = await inSlot(() => visit(run))
        if (canLeave && !news.signal.aborted) {
          watches.delete(run.id)
          return saveCursor()
        }
        await backOff(attempt, LONGEST_GAP, news.signal).catch(() => {
          attempt = 0
        })
      } catch (error) {
        if (!signal.aborted) onError(error)
        // News does not cut this short, since a failing handler may raise events of its own.
        await backOff(attempt, LONGEST_GAP, signal).catch(() => {})
      }
    }
  }

  try {
    for await (const { seq, run_id, status } of yesonce.events({ after: seen, signal })) {
      seen = seq
      if (run_id !== null && status !== 'pending_approval') {
        const watch = watches.get(run_id) ?? { firstSeq: seq }
        watches.set(run_id, watch)
        watch.news?.abort()
        watch.done ??= follow(yesonce.run(run_id), watch)
      }
      saveCursor()
    }
  } finally {
    stopping.abort()
    for (const { news } of watches.values()) news?.abort()
    await Promise.all([...watches.values()].map(({ done }) => done))
    await saving
  }
}
