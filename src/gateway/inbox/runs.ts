import { YesonceError } from '../../contract/errors.ts'
import type { RunPage, RunQuery, Trace, TraceItem } from '../../contract/inbox/runs.ts'
import type { Action } from '../../core/action.ts'
import { labelsOf } from '../../core/audience.ts'
import { sha256 } from '../../core/hash.ts'
import { maySettle } from '../../core/outcome.ts'
import { type PersonCaller, seesEverything } from '../../core/people.ts'
import { type Run, runKey } from '../../core/run.ts'
import { timeText } from '../../core/time.ts'
import { newestRuns, runsStartedAt } from '../../store/inbox/runs.ts'
import { readRun } from '../../store/runs.ts'
import type { Gateway } from '../gateway.ts'
import { endRun, overseesRun, readRunView, runSummaryOf } from '../runs.ts'
import { viewOf } from '../view.ts'
import { Pace } from './pace.ts'
import { readCursor, rowOf, visibleAmong } from './rows.ts'
import { directoryNow } from './seats.ts'

/** A page ends early, with a cursor, after looking at this many runs. */
const MOST_SCANNED = 2000
const FETCH = 25

/** A run's id may be too long for a cursor, so the cursor holds a hash of it. */
function cursorOf(run: Run): string {
  return `${run.created_at}.${sha256(runKey(run.agent, run.id)).slice(0, 12)}`
}

export async function listRuns(gateway: Gateway, caller: PersonCaller, query: RunQuery): Promise<RunPage> {
  const { store } = gateway
  const [time] = readCursor(query.cursor, /^(\d{1,15})\.([\w-]{12})$/) ?? []
  let last = time
    ? (await runsStartedAt(store.db, Number(time))).find((run) => cursorOf(run) === query.cursor)
    : undefined
  if (time && !last)
    throw new YesonceError('invalid_request', 'This cursor names no run. Start again from the first page.')
  const runs: RunPage['runs'] = []
  const labels = seesEverything(caller) ? undefined : labelsOf(caller)
  const pace = new Pace()
  for (let scanned = 0; scanned < MOST_SCANNED; scanned += FETCH) {
    if (pace.isUp) await pace.rest()
    const fetched = await newestRuns(store.db, labels, FETCH, last)
    const labelledIds = fetched.flatMap(({ labelled }) => labelled ?? [])
    const visible = new Set<string>()
    for await (const { id } of visibleAmong(gateway, caller, labelledIds)) visible.add(id)
    for (const { run, labelled, isWaiting } of fetched) {
      const isListed =
        (query.agent ?? run.agent) === run.agent &&
        (overseesRun(gateway, caller, run) ||
          (labelled !== null &&
            (visible.has(labelled) || (await traceIfSeen(gateway, caller, run.agent, run.id)))))
      if (isListed) {
        if (runs.length === query.limit) return { runs, next_cursor: cursorOf(last as Run) }
        runs.push(runSummaryOf(run, isWaiting, store.now()))
      }
      last = run
    }
    if (fetched.length < FETCH) return { runs, next_cursor: null }
  }
  return { runs, next_cursor: cursorOf(last as Run) }
}

async function itemsOf(gateway: Gateway, action: Action): Promise<TraceItem[]> {
  const row = await rowOf(gateway, action)
  const { decisions, receipt } = viewOf(gateway, action)
  const waited = action.verdict.approval === 'before_call' || decisions.length > 0
  const items: TraceItem[] = waited ? [{ type: 'approval', at: row.created_at, action: row, decisions }] : []
  if (!waited || action.dispatched_at !== undefined) {
    items.push({
      type: 'call',
      at: timeText(action.dispatched_at ?? action.created_at),
      action: row,
      receipt: receipt && {
        receipt_id: receipt.receipt_id,
        approved_by: receipt.approved_by,
        executed_at: receipt.executed_at,
      },
    })
  }
  return items
}

async function traceOf(gateway: Gateway, caller: PersonCaller, agent: string, id: string): Promise<Trace> {
  const { view, actions } = await readRunView(gateway, caller, { agent, id })
  const { state: _state, actions: _actions, steps, not_done, ...run } = view
  const groups = steps.map(({ at, ...step }) => ({ at, items: [{ type: 'step', at, step }] as TraceItem[] }))
  for (const action of actions)
    groups.push({ at: timeText(action.created_at), items: await itemsOf(gateway, action) })
  const person = directoryNow(gateway).get(caller.name)
  const mayStop =
    person !== undefined &&
    !person.suspended &&
    (person.roles.includes('admin') ||
      [run.requester?.name, gateway.loaded.config.agents[agent]?.owner].includes(person.name) ||
      actions.some((action) => maySettle(action, person)))
  return {
    run,
    items: groups.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).flatMap(({ items }) => items),
    not_done,
    can_stop: mayStop && run.ended_at === null,
  }
}

async function traceIfSeen(...which: Parameters<typeof traceOf>): Promise<Trace | undefined> {
  try {
    return await traceOf(...which)
  } catch (error) {
    if (error instanceof YesonceError && error.code === 'not_found') return undefined
    throw error
  }
}

/** Run ids are per agent. The agent may go unnamed where only one has a run of this id that the caller sees. */
export async function readTrace(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  agent?: string,
): Promise<Trace> {
  if (agent !== undefined) return traceOf(gateway, caller, agent, id)
  const traces: Trace[] = []
  for (const name of Object.keys(gateway.loaded.config.agents)) {
    if (!(await readRun(gateway.store.db, { agent: name, id }))) continue
    const trace = await traceIfSeen(gateway, caller, name, id)
    if (trace) traces.push(trace)
  }
  const [only, ...others] = traces
  if (!only) throw new YesonceError('not_found', 'There is no such run among those you may see.')
  if (others.length === 0) return only
  throw new YesonceError(
    'invalid_request',
    `Name the agent: ${traces.map(({ run }) => run.agent).join(' and ')} each have a run of this id.`,
  )
}

export async function stopRun(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  agent?: string,
  reason?: string,
): Promise<Trace> {
  const { run, can_stop } = await readTrace(gateway, caller, id, agent)
  if (run.ended_at !== null) throw new YesonceError('run_ended', `This run is already ${run.status}.`)
  if (!can_stop) {
    throw new YesonceError(
      'forbidden',
      "Only its requester, its approvers, the agent's owner or an admin can stop a run.",
    )
  }
  await endRun(gateway, { agent: run.agent, id }, { status: 'stopped', by: caller.name, summary: reason })
  return traceOf(gateway, caller, run.agent, id)
}
