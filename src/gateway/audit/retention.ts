import type { Leaf } from '../../audit/line.ts'
import type { Action } from '../../core/action.ts'
import { leafPages } from '../../store/audit/entries.ts'
import { quietSince, runIsActive } from '../../store/audit/erase.ts'
import { advanceSeal, readSeal } from '../../store/audit/seal.ts'
import { drillsMadeFrom } from '../../store/oversight/drills.ts'
import type { Tx } from '../../store/transaction.ts'
import type { Records } from '../gateway.ts'
import {
  distinctRuns,
  ERASED_PER_WRITE,
  eraseActions,
  eraseEntries,
  eraseRun,
  isUnfinished,
  RETENTION,
  type RunName,
  runsOf,
} from './erase.ts'
import { expireLateContent } from './late-content.ts'

/**
 * Follows the log at the distance of `retention` and erases what it passes: an action at its last entry, a
 * run once its actions have gone. Each call is one short write; false means that it has caught up.
 */
export async function expireContent({ store, loaded }: Records): Promise<boolean> {
  const { retention } = loaded.config
  if (retention === undefined) return false
  const cutoff = store.now() - retention
  const seal = await readSeal(store.db)
  const old: Leaf[] = []
  for await (const leaves of leafPages(store.db, {
    after: seal.expired,
    upTo: seal.expired + ERASED_PER_WRITE,
  })) {
    const firstYoung = leaves.findIndex(({ at }) => at >= cutoff)
    old.push(...(firstYoung < 0 ? leaves : leaves.slice(0, firstYoung)))
  }
  const last = old.at(-1)
  if (!last) return expireLateContent(store, cutoff)
  await store.write(async (tx) => {
    if (await advanceSeal(await tx.sql(), seal, { expired: last.seq }))
      await expire(tx, old, last.seq, cutoff)
  })
  return true
}

async function expire(tx: Tx, old: Leaf[], upTo: number, cutoff: number): Promise<void> {
  const db = await tx.sql()
  const ids = await quietSince(db, [...new Set(old.flatMap(({ action_id }) => action_id ?? []))], upTo)
  const actions: Action[] = []
  // A drill repeats its source's content, and may be far younger.
  for (const id of new Set([...ids, ...(await drillsMadeFrom(db, ids))])) {
    const action = await tx.getAction(id)
    if (action && !isUnfinished(action)) actions.push(action)
  }
  await eraseActions(tx, actions, RETENTION)

  const loose = old.filter(({ action_id, content_hash }) => action_id === null && content_hash !== null)
  await eraseEntries(
    tx,
    loose.map(({ seq }) => seq),
    RETENTION,
  )

  const named = old.filter(({ type }) => type === 'run.started' || type === 'run.ended').map(runOf)
  for (const run of distinctRuns([...runsOf(actions), ...named])) {
    if (!(await runIsActive(db, run.agent, run.id, cutoff))) await eraseRun(tx, run, RETENTION)
  }
}

function runOf({ actor, facts }: Leaf): RunName {
  const { agent = actor, run_id } = JSON.parse(facts)
  return { agent, id: run_id }
}
