import { YesonceError } from '../contract/errors.ts'
import type { LeaseRequest, RunSummary, RunUpdate, RunView, StepReport } from '../contract/runs.ts'
import type { Action } from '../core/action.ts'
import { canSee } from '../core/audience.ts'
import { sha256 } from '../core/hash.ts'
import { type AgentCaller, type Caller, seesEverything } from '../core/people.ts'
import { hasEnded, type Run, runKey } from '../core/run.ts'
import { timeText } from '../core/time.ts'
import { newestActions, unsentIdsOfRun } from '../store/actions.ts'
import { randomText } from '../store/random.ts'
import { addRunStep, readRun, readRunState, readRunSteps, saveRunState } from '../store/runs.ts'
import type { Gateway } from './gateway.ts'
import { actionsOfRun } from './read.ts'
import { apply, record } from './record.ts'
import { mentionRun, requesterOf, requireRunning } from './run-state.ts'
import { type Scope, underPolicy } from './scope.ts'
import { rawJson, summaryOf, viewOf } from './view.ts'

const SHOWN = 500
const NOT_DONE = ['denied', 'rejected', 'expired', 'cancelled', 'failed']

type RunName = Pick<Run, 'agent' | 'id'>

const noSuchRun = (): YesonceError =>
  new YesonceError('not_found', 'There is no such run among those you may see.')

/** `state` is JSON text. */
export function updateRun(
  gateway: Gateway,
  caller: AgentCaller,
  id: string,
  update: RunUpdate,
  state?: string,
): Promise<void> {
  const name = { agent: caller.name, id }
  return underPolicy(gateway, async (scope) => {
    const { tx } = scope
    const known = await tx.getRun(name.agent, id)
    const requester = requesterOf(scope, caller, update.on_behalf_of, known)
    requireRunning(known, tx.now)
    const { user_request, untrusted } = update
    const run = mentionRun(tx, name, known, { requester, user_request, untrusted })
    const deadline = update.deadline === undefined ? run.deadline : Date.parse(update.deadline)
    if (deadline !== null && deadline !== run.deadline) {
      tx.putRun({ ...run, deadline })
      await forEachUnsent(scope, name, async (action) => {
        if (action.expires_at <= deadline) return
        const events = [
          {
            type: 'action.shortened',
            actor: caller.name,
            action_id: action.id,
            facts: { expires_at: timeText(deadline) },
          },
        ]
        await record(scope, action, { action: { ...action, expires_at: deadline }, events })
      })
    }
    if (state !== undefined) await saveRunState(await tx.sql(), name, state)
    if (update.paused) await announcePause(scope, name)
  })
}

/** A run's calls can all settle before it pauses, and then no other event would wake a worker. */
async function announcePause({ tx }: Scope, { agent, id: run_id }: RunName): Promise<void> {
  const db = await tx.sql()
  const filter = { agent, run_id, withoutDrills: true } as const
  if ((await newestActions(db, { ...filter, status: 'pending_approval' }, 1)).length > 0) return
  const [last] = await newestActions(db, filter, 1)
  if (last) tx.log({ type: 'run.paused', actor: agent, action_id: last.id, facts: { run_id } })
}

/** Lets an agent's workers agree on which of them continues a run. It restricts no call. */
export function leaseRun(
  gateway: Gateway,
  caller: AgentCaller,
  id: string,
  { holder, seconds }: LeaseRequest,
): Promise<boolean> {
  const mark = `lease:${sha256(runKey(caller.name, id))}`
  return underPolicy(gateway, async ({ tx }) => {
    const run = await tx.getRun(caller.name, id)
    if (!run || !overseesRun(gateway, caller, run)) throw noSuchRun()
    const held = await tx.getMark<{ holder: string; until: number }>(mark)
    if (held && held.holder !== holder && tx.now < held.until) return false
    tx.putMark(mark, seconds > 0 ? { holder, until: tx.now + seconds * 1000 } : undefined)
    return true
  })
}

async function forEachUnsent(
  { tx }: Scope,
  run: RunName,
  work: (action: Action) => Promise<unknown>,
): Promise<void> {
  for (const id of await unsentIdsOfRun(await tx.sql(), run.agent, run.id))
    await work((await tx.getAction(id)) as Action)
}

/** Its open actions expire. A run ends once; ending it again changes nothing. The caller has checked that `by` may. */
export function endRun(
  gateway: Gateway,
  name: RunName,
  ending: Omit<NonNullable<Run['ending']>, 'at'>,
  pinnedTo?: string,
): Promise<void> {
  return underPolicy(gateway, async (scope) => {
    const { tx } = scope
    const run = await tx.getRun(name.agent, name.id)
    if (!run || (pinnedTo !== undefined && pinnedTo !== run.requester?.name)) throw noSuchRun()
    if (run.ending) return
    const { by, status, summary } = ending
    tx.putRun({ ...run, ending: { ...ending, at: tx.now } })
    tx.log({ type: 'run.ended', actor: by, facts: { agent: run.agent, run_id: run.id, status } })
    const why =
      status === 'stopped' ? `${by} stopped its run${summary ? `: ${summary}` : '.'}` : 'Its run ended first.'
    await forEachUnsent(scope, name, (action) => apply(scope, action, { type: 'expire', actor: by, why }))
  })
}

export function reportStep(
  gateway: Gateway,
  caller: AgentCaller,
  id: string,
  step: StepReport,
): Promise<Run> {
  const name = { agent: caller.name, id }
  return underPolicy(gateway, async (scope) => {
    const { tx } = scope
    const known = await tx.getRun(name.agent, id)
    const run = mentionRun(tx, name, known, { requester: requesterOf(scope, caller, undefined, known) })
    const named = { ...step, step_id: step.step_id ?? randomText(12) }
    if (!(await addRunStep(await tx.sql(), name, named, tx.now, run.usage.model_calls))) return run
    const usage = {
      model_calls: run.usage.model_calls + (step.type === 'model' ? 1 : 0),
      input_tokens: run.usage.input_tokens + (step.input_tokens ?? 0),
      output_tokens: run.usage.output_tokens + (step.output_tokens ?? 0),
      cost: Number((run.usage.cost + (step.cost ?? 0)).toFixed(9)),
    }
    tx.putRun({ ...run, usage })
    return { ...run, usage }
  })
}

export function runSummaryOf(run: Run, isWaiting: boolean, now: number): RunSummary {
  const ended_at = run.ending?.at ?? (hasEnded(run, now) ? run.deadline : null)
  return {
    run_id: run.id,
    agent: run.agent,
    status:
      run.ending?.status ?? (ended_at !== null ? 'expired' : isWaiting ? 'approval_required' : 'running'),
    requester: run.requester,
    user_request: run.user_request ?? null,
    untrusted: run.untrusted,
    usage: run.usage,
    summary: run.ending?.summary ?? null,
    deadline: run.deadline === null ? null : timeText(run.deadline),
    created_at: timeText(run.created_at),
    ended_at: ended_at === null ? null : timeText(ended_at),
  }
}

export async function summariseRun({ store }: Gateway, run: Run): Promise<RunSummary> {
  const filter = {
    agent: run.agent,
    run_id: run.id,
    status: 'pending_approval',
    withoutDrills: true,
  } as const
  return runSummaryOf(run, (await newestActions(store.db, filter, 1)).length > 0, store.now())
}

/** Whether a person sees a run whole, rather than only through its actions. */
export function overseesRun({ loaded }: Gateway, caller: Caller, run: Run): boolean {
  if (caller.kind === 'agent')
    return caller.name === run.agent && (caller.pinnedTo ?? run.requester?.name) === run.requester?.name
  return (
    seesEverything(caller) ||
    caller.name === run.requester?.name ||
    caller.name === loaded.config.agents[run.agent]?.owner
  )
}

/** The run, with those of its actions that the caller may see. */
export async function readRunView(
  gateway: Gateway,
  caller: Caller,
  name: RunName,
): Promise<{ view: RunView; actions: Action[] }> {
  const { db } = gateway.store
  const [run, all, steps, state] = await Promise.all([
    readRun(db, name),
    actionsOfRun(gateway, name.agent, name.id, SHOWN),
    readRunSteps(db, name, SHOWN),
    caller.kind === 'agent' ? readRunState(db, name) : undefined,
  ])
  const actions = all.filter((action) => canSee(caller, action)).reverse()
  const seesWhole = run !== undefined && overseesRun(gateway, caller, run)
  if (!run || !(seesWhole || actions.length > 0)) throw noSuchRun()
  const isWaiting = all.some(
    (action) => action.status === 'pending_approval' && (!action.drill || caller.kind === 'person'),
  )
  const view = {
    ...runSummaryOf(run, isWaiting, gateway.store.now()),
    state: rawJson(state),
    actions: actions.map((action) => viewOf(gateway, action)),
    steps: steps.map((step) => ({ ...step, text: seesWhole ? step.text : undefined, at: timeText(step.at) })),
    not_done: actions
      .filter(({ status, drill }) => NOT_DONE.includes(status) && !drill)
      .map((action) => ({
        action_id: action.id,
        tool: action.tool,
        status: action.status,
        summary: summaryOf(gateway, action),
      })),
  }
  return { view, actions }
}
