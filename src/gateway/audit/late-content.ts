import { type Run, runKey } from '../../core/run.ts'
import { lateContentMark, runIsActive, runsBefore } from '../../store/audit/erase.ts'
import type { Store } from '../../store/store.ts'
import { eraseRun, holdsText, RETENTION } from './erase.ts'

const RUNS_PER_STEP = 200

/** Where each store's round of the old runs has got to. */
const rounds = new WeakMap<Store, Run | undefined>()

/**
 * Saving a run's state or reporting a step writes no entry, so following the log misses what arrives after the
 * run's last one has passed. This goes round the old runs, a few at each call, notes when it first finds content,
 * and erases that once `cutoff` has passed the note. True if it erased any.
 */
export async function expireLateContent(store: Store, cutoff: number): Promise<boolean> {
  const page = await runsBefore(store.db, cutoff, RUNS_PER_STEP, rounds.get(store))
  rounds.set(store, page[RUNS_PER_STEP - 1]?.run)
  const due = page.filter(
    ({ run, hasRows, noted }) => (hasRows || holdsText(run)) && (noted === undefined || noted < cutoff),
  )
  if (due.length === 0) return false
  return store.write(async (tx) => {
    let hasErased = false
    for (const { run, noted } of due) {
      const isKept = noted === undefined || (await runIsActive(await tx.sql(), run.agent, run.id, cutoff))
      if (isKept) tx.putMark(lateContentMark(runKey(run.agent, run.id)), tx.now)
      else if (await eraseRun(tx, run, RETENTION)) hasErased = true
    }
    return hasErased
  })
}
