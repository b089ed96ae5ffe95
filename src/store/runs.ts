import type { StepReport } from '../contract/runs.ts'
import { type Run, runKey } from '../core/run.ts'
import type { Db } from './tables.ts'

type RunName = Pick<Run, 'agent' | 'id'>
const keyOf = (run: RunName): string => runKey(run.agent, run.id)

export async function readRun(db: Db, run: RunName): Promise<Run | undefined> {
  const row = await db.selectFrom('runs').select('doc').where('key', '=', keyOf(run)).executeTakeFirst()
  return row && JSON.parse(row.doc)
}

/** JSON text. */
export async function readRunState(db: Db, run: RunName): Promise<string | undefined> {
  return (await db.selectFrom('run_states').select('state').where('key', '=', keyOf(run)).executeTakeFirst())
    ?.state
}

export async function saveRunState(db: Db, run: RunName, state: string): Promise<void> {
  await db
    .insertInto('run_states')
    .values({ key: keyOf(run), state })
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet((eb) => ({ state: eb.ref('excluded.state') })),
    )
    .execute()
}

/** False if the run already has a step of that id. */
export async function addRunStep(
  db: Db,
  run: RunName,
  step: StepReport & { step_id: string },
  at: number,
  position: number,
): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('run_steps')
    .values({ run_key: keyOf(run), step_id: step.step_id, at, position, doc: JSON.stringify(step) })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow()
  return numInsertedOrUpdatedRows === 1n
}

/** The latest `limit`, oldest first. */
export async function readRunSteps(
  db: Db,
  run: RunName,
  limit: number,
): Promise<(StepReport & { at: number })[]> {
  const steps = db.selectFrom('run_steps').select(['at', 'doc']).where('run_key', '=', keyOf(run))
  const rows = await steps.orderBy('at', 'desc').orderBy('position', 'desc').limit(limit).execute()
  return rows.toReversed().map(({ at, doc }) => ({ ...JSON.parse(doc), at }))
}
