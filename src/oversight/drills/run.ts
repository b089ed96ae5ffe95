import type { Action } from '../../core/action.ts'
import { GATEWAY } from '../../core/people.ts'
import { hasEnded, type Run } from '../../core/run.ts'
import { mentionRun } from '../../gateway/run-state.ts'
import { addRunStep, readRunSteps } from '../../store/runs.ts'
import type { Tx } from '../../store/transaction.ts'
import { pick } from '../chance.ts'

const MOST_STEPS = 20
/** Twelve characters or more with a digit and a letter among them, as in a UUID or a nanoid. */
const RANDOM_PART = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12,}/gi
const ALPHABETS = ['0123456789', 'abcdef', 'ghijklmnopqrstuvwxyz', 'ABCDEF', 'GHIJKLMNOPQRSTUVWXYZ']

const ownRunMark = (drillId: string): string => `drill-run:${drillId}`

/** An id of the same form that no agent will ever use. None for one like `ticket-4412`, whose neighbours are real. */
export function lookalikeOf(id: string): string | undefined {
  const redraw = (part: string): string =>
    part.replace(
      /./g,
      (old) => pick([...(ALPHABETS.find((letters) => letters.includes(old)) ?? old)]) as string,
    )
  const isUuid = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(id)
  const fresh = id.replace(isUuid ? /\b([\da-f]{8}|[\da-f]{12})\b/gi : RANDOM_PART, redraw)
  return fresh === id ? undefined : fresh
}

/** A run like `model` that begins now. It is stored only once the drill is. */
export function runLike(model: Run, source: Action, now: number): Run | undefined {
  const id = lookalikeOf(model.id)
  if (id === undefined) return undefined
  const { ending: _ending, deadline, created_at, ...run } = model
  const shift = now - source.created_at
  return { ...run, id, created_at: created_at + shift, deadline: deadline === null ? null : deadline + shift }
}

/** A real request never waits in a run that has ended, so neither may a drill. */
export function runForCopy(run: Run, source: Action, now: number): Run | undefined {
  return hasEnded(run, now) ? runLike(run, source, now) : run
}

/** `source` lends the steps that came before its own request. */
export async function storeOwnRun(tx: Tx, run: Run, drillId: string, source?: Action): Promise<void> {
  mentionRun(tx, run, undefined, run)
  tx.putRun(run)
  tx.putMark(ownRunMark(drillId), true)
  if (!source?.run_id) return
  const db = await tx.sql()
  const steps = await readRunSteps(db, { agent: source.agent, id: source.run_id }, MOST_STEPS)
  for (const [position, { at, ...step }] of steps.entries()) {
    if (at > source.created_at) return
    await addRunStep(
      db,
      run,
      { ...step, step_id: step.step_id as string },
      at + tx.now - source.created_at,
      position,
    )
  }
}

/** No agent will end a run that was made for a drill. */
export async function endOwnRun(tx: Tx, drillId: string): Promise<void> {
  if (!(await tx.getMark(ownRunMark(drillId)))) return
  const { agent, run_id } = (await tx.getAction(drillId)) as Action
  const run = (await tx.getRun(agent, run_id as string)) as Run
  const ending = {
    status: 'stopped',
    at: tx.now,
    by: GATEWAY,
    summary: 'This run was made for a drill.',
  } as const
  if (!run.ending) {
    tx.putRun({ ...run, ending })
    tx.log({
      type: 'run.ended',
      actor: GATEWAY,
      facts: { agent, run_id, status: ending.status, drill: true },
    })
  }
  tx.putMark(ownRunMark(drillId), undefined)
}
