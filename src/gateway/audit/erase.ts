import { ERASED } from '../../audit/line.ts'
import { isOpen } from '../../contract/actions.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { Action } from '../../core/action.ts'
import { GATEWAY } from '../../core/people.ts'
import { type Run, runKey } from '../../core/run.ts'
import { DERIVED_CONTENT } from '../../store/audit/derived.ts'
import { leafPages, stretchOf } from '../../store/audit/entries.ts'
import { blankEntries, deleteRunContent, lateContentMark, runIsActive } from '../../store/audit/erase.ts'
import { readMark } from '../../store/marks.ts'
import { drillsMadeFrom } from '../../store/oversight/drills.ts'
import { readRun } from '../../store/runs.ts'
import type { Store } from '../../store/store.ts'
import type { Tx } from '../../store/transaction.ts'
import { forgetRepeats } from '../repeats.ts'

export const ERASED_PER_WRITE = 100

export interface RunName extends Pick<Run, 'agent' | 'id'> {
  /** The action that led to it. */
  through?: string
}

/** Why content is erased. This stays in the log. */
export interface Erasure {
  cause: 'request' | 'retention'
  reason?: string | undefined
}

export const RETENTION: Erasure = { cause: 'retention' }

export interface Targets {
  actions: string[]
  runs: RunName[]
  /** Entries that belong to no action. */
  entries: number[]
}

export interface ErasureReport {
  actions: number
  runs: number
  entries: number
  /** Why each thing that had to be kept was. */
  kept: string[]
}

/** A person may yet have to read its arguments, to decide it or to find out what became of it. */
export function isUnfinished({ status }: Action): boolean {
  return isOpen(status) || status === 'outcome_unknown'
}

export function runsOf(actions: readonly Action[]): RunName[] {
  return actions.flatMap(({ id, agent, run_id }) =>
    run_id === null ? [] : [{ agent, id: run_id, through: id }],
  )
}

export function distinctRuns(runs: readonly RunName[]): RunName[] {
  return [...new Map(runs.map((run) => [runKey(run.agent, run.id), run])).values()]
}

/** Drills that had to be kept, and actions whose run had to be. No search finds them once their source is erased. */
const OWED = 'erasures-owed'
type Owed = [id: string, erasure: Erasure][]

/** Also finishes what earlier erasures had to leave. Doing this twice does no harm. */
export async function erase(store: Store, targets: Targets, erasure: Erasure): Promise<ErasureReport> {
  const report: ErasureReport = { actions: 0, runs: 0, entries: 0, kept: [] }
  const earlier = (await readMark<Owed>(store.db, OWED)) ?? []
  await eraseWithCopies(store, targets, erasure, report)
  for (const [id, why] of earlier) {
    if (!targets.actions.includes(id))
      await eraseWithCopies(store, { actions: [id], runs: [], entries: [] }, why, report)
  }
  return report
}

/** An action's run and the drills made from it go with it, since they repeat the call. */
async function eraseWithCopies(
  store: Store,
  targets: Targets,
  erasure: Erasure,
  report: ErasureReport,
): Promise<void> {
  for (const id of targets.actions) {
    if (!(await store.getAction(id))) {
      throw new YesonceError('not_found', `There is no action ${JSON.stringify(id)}. Nothing was erased.`)
    }
  }
  const owed: string[] = []
  const runs = [...targets.runs]
  const endedRuns: RunName[] = []
  const copies = await drillsMadeFrom(store.db, targets.actions)
  await inBatches(store, [...new Set([...targets.actions, ...copies])], async (tx, ids) => {
    const finished: Action[] = []
    for (const id of ids) {
      const action = (await tx.getAction(id)) as Action
      if (!isUnfinished(action)) {
        finished.push(action)
        continue
      }
      if (action.drill) owed.push(id)
      report.kept.push(
        `${id} is ${action.status}: ${isOpen(action.status) ? 'let it end' : 'settle it'} first.`,
      )
    }
    report.entries += await eraseActions(tx, finished, erasure)
    report.actions += finished.filter(({ erased }) => !erased).length
    runs.push(...runsOf(finished))
  })
  await inBatches(store, distinctRuns(runs), async (tx, names) => {
    for (const run of names) {
      if (await runIsActive(await tx.sql(), run.agent, run.id, Number.MAX_SAFE_INTEGER)) {
        if (run.through) owed.push(run.through)
        report.kept.push(
          `The run ${JSON.stringify(run.id)} of ${run.agent} has an open action: let that end first.`,
        )
        continue
      }
      endedRuns.push(run)
      if (await eraseRun(tx, run, erasure)) report.runs++
    }
  })
  await inBatches(store, [...targets.entries, ...(await readsIn(store, endedRuns))], async (tx, seqs) => {
    report.entries += await eraseEntries(tx, seqs, erasure)
  })
  const handled = new Set([...targets.actions, ...copies])
  await store.write(async (tx) => {
    const others = ((await tx.getMark<Owed>(OWED)) ?? []).filter(([id]) => !handled.has(id))
    tx.putMark(OWED, [...others, ...owed.map((id) => [id, erasure])])
  })
}

/** The entries of what these runs read from MCP servers. They belong to no action, so the log is searched. */
async function readsIn({ db }: Store, runs: readonly RunName[]): Promise<number[]> {
  let since = Number.POSITIVE_INFINITY
  for (const name of runs) since = Math.min(since, (await readRun(db, name))?.created_at ?? since)
  if (since === Number.POSITIVE_INFINITY) return []
  const keys = new Set(runs.map(({ agent, id }) => runKey(agent, id)))
  const seqs: number[] = []
  for await (const leaves of leafPages(db, await stretchOf(db, { since }), { type: 'server' })) {
    for (const { seq, actor, facts } of leaves) {
      const { run_id } = JSON.parse(facts)
      if (run_id !== undefined && keys.has(runKey(actor, run_id))) seqs.push(seq)
    }
  }
  return seqs
}

async function inBatches<Item>(
  store: Store,
  items: Item[],
  work: (tx: Tx, batch: Item[]) => Promise<void>,
): Promise<void> {
  for (let at = 0; at < items.length; at += ERASED_PER_WRITE) {
    await store.write((tx) => work(tx, items.slice(at, at + ERASED_PER_WRITE)))
  }
}

/** Returns how many entries lost their content. Each action gets its own entry, so that its record verifies alone. */
export async function eraseActions(tx: Tx, actions: readonly Action[], why: Erasure): Promise<number> {
  if (actions.length === 0) return 0
  const db = await tx.sql()
  const ids = actions.map(({ id }) => id)
  const blanked = await blankEntries(db, 'action_id', ids)
  for (const eraseDerived of DERIVED_CONTENT) await eraseDerived(db, ids)
  for (const action of actions) {
    const entries = blanked.filter(({ action_id }) => action_id === action.id).map(({ seq }) => seq)
    if (action.erased && entries.length === 0) continue
    if (!action.erased) await forgetRepeats(tx, action)
    tx.putAction(withoutContent(action), action)
    tx.log({ type: ERASED, actor: GATEWAY, action_id: action.id, facts: { entries, ...why } })
  }
  return blanked.length
}

export async function eraseEntries(tx: Tx, seqs: readonly number[], why: Erasure): Promise<number> {
  const entries = (await blankEntries(await tx.sql(), 'seq', seqs)).map(({ seq }) => seq)
  if (entries.length > 0) tx.log({ type: ERASED, actor: GATEWAY, facts: { entries, ...why } })
  return entries.length
}

export function holdsText({ user_request, ending }: Run): boolean {
  return user_request !== undefined || ending?.summary !== undefined
}

/** False if it had no content. */
export async function eraseRun(tx: Tx, { agent, id }: RunName, why: Erasure): Promise<boolean> {
  const run = await tx.getRun(agent, id)
  const hadRows = await deleteRunContent(await tx.sql(), runKey(agent, id))
  if (!run || !(hadRows || holdsText(run))) return false
  tx.putMark(lateContentMark(runKey(agent, id)), undefined)
  tx.putRun({
    ...run,
    user_request: undefined,
    ...(run.ending && { ending: { ...run.ending, summary: undefined } }),
  })
  tx.log({ type: ERASED, actor: GATEWAY, facts: { entries: [], agent, run_id: id, ...why } })
  return true
}

/** The salt goes too: without it, neither the digest nor a redacted value's hash can be tested against a guess. */
function withoutContent(action: Action): Action {
  const { verdict, decisions, settlement, drill } = action
  return {
    ...action,
    erased: true,
    salt: '',
    arguments: {},
    original_arguments: undefined,
    replaced_arguments: undefined,
    context: undefined,
    result: undefined,
    truncated: undefined,
    ending: undefined,
    limit_totals: undefined,
    verdict: { ...verdict, reasons: verdict.reasons.map((reason) => ({ ...reason, text: '' })) },
    decisions: decisions.map((decision) => ({ ...decision, message: undefined })),
    settlement: settlement && { ...settlement, message: '' },
    drill: drill && { ...drill, giveaway: '' },
  }
}
