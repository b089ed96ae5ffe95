import type { LoadedConfig } from '../config/schema.ts'
import type { Replay, ReplayCounts } from '../contract/oversight.ts'
import type { Reason } from '../contract/verdict.ts'
import type { Action } from '../core/action.ts'
import type { Directory } from '../core/people.ts'
import { timeText } from '../core/time.ts'
import type { Verdict } from '../core/verdict.ts'
import { directoryAt } from '../gateway/settings.ts'
import { summaryOf } from '../gateway/view.ts'
import type { Policy } from '../policy/types.ts'
import { type Span, type Story, storiesIn } from '../store/oversight/history.ts'
import { Groups } from './groups.ts'
import { objectionIn, proposedArguments, rulesOf } from './measures/story.ts'
import { Ledger } from './replay-ledger.ts'
import { headingOf, type Source } from './report.ts'

export interface Proposed {
  loaded: LoadedConfig
  policy: Policy
}

const MOST_LISTED = 100
/** What the gateway's state added at the time, and would have added under any file. */
const FLOORS: readonly Reason['kind'][] = ['switch', 'unpinned', 'unknown_outcome', 'destination']
const UNSENT: readonly Action['status'][] = ['rejected', 'answered', 'expired', 'cancelled', 'denied']
const REFUSED: Pick<Verdict, 'approval' | 'reasons'> = { approval: 'deny', reasons: [] }

const noCounts = (): ReplayCounts => ({
  calls: 0,
  asked_before: 0,
  asked_after: 0,
  newly_denied: 0,
  newly_allowed: 0,
  unguarded: 0,
})

/** Judges the call as it was proposed, and counts towards the limits what would then have become of it. */
function rejudge(story: Story, policy: Policy, directory: Directory, ledger: Ledger): typeof REFUSED {
  const { action } = story
  const rules = policy.tool(action.tool)
  const call = {
    arguments: proposedArguments(action),
    agent: action.agent,
    requester: action.requester,
    run: { id: action.run_id, untrusted: action.untrusted === true },
    now: action.created_at,
  }
  if (!rules || rules.checkInput(call.arguments)) return REFUSED
  // An edit brings a new verdict, whose floors may not have held for the call as it was proposed.
  const floors = action.verdict.reasons.filter(
    ({ kind, name }) => FLOORS.includes(kind) && rulesOf(story).includes(`${kind}:${name}`),
  )
  const verdict = rules.judge(call, { directory, limitTotals: ledger.totalsWith(rules, call), floors })
  if (verdict.approval === 'deny') return verdict

  // Asked again, people are taken to answer as they did; what they were never asked, to be approved.
  const isAsked = verdict.approval === 'before_call'
  const end = isAsked && UNSENT.includes(action.status) ? action.settled_at : undefined
  const edit = isAsked ? action.decisions.findLast(({ type }) => type === 'edit') : undefined
  ledger.count(rules, call, edit?.at ?? end)
  if (edit) ledger.count(rules, { ...call, arguments: action.arguments, now: edit.at }, end)
  return verdict
}

/** Runs a proposed policy over the calls of a span. It changes nothing. */
export async function replay(source: Source, { loaded, policy }: Proposed, span: Span): Promise<Replay> {
  const { store } = source
  const directory = directoryAt(loaded, store.settings, store.now())
  const windows = Object.values(loaded.config.tools).flatMap(({ limits }) => limits.map(({ per }) => per))
  const withWarmUp = { ...span, since: span.since - Math.max(0, ...windows) }
  const ledger = new Ledger()
  const all = noCounts()
  const tools = new Groups(noCounts)
  const unguarded_calls: Replay['unguarded_calls'] = []
  let erased = 0

  for await (const page of storiesIn(store.db, withWarmUp, source.stopping)) {
    for (const story of page) {
      const { action } = story
      const isInSpan = action.created_at >= span.since
      if (action.drill) continue
      if (action.erased) {
        erased += Number(isInSpan)
        continue
      }
      const { approval: now, reasons } = rejudge(story, policy, directory, ledger)
      if (!isInSpan) continue
      const before = action.verdict.approval
      const runsUnasked = now === 'none' || now === 'after_call'
      const was = runsUnasked ? objectionIn(action) : undefined
      for (const counts of [all, tools.of(action.tool)]) {
        counts.calls++
        counts.asked_before += Number(before === 'before_call')
        counts.asked_after += Number(now === 'before_call')
        counts.newly_denied += Number(now === 'deny' && before !== 'deny')
        counts.newly_allowed += Number(runsUnasked && before === 'deny')
        counts.unguarded += Number(was !== undefined)
      }
      if (!was || !runsUnasked || unguarded_calls.length === MOST_LISTED) continue
      // The list ends up in the logs of a CI, where redacted arguments must not.
      const isSecret = action.redact !== undefined || policy.tool(action.tool)?.entry.redact.length
      unguarded_calls.push({
        action_id: action.id,
        at: timeText(action.created_at),
        summary: isSecret
          ? action.tool
          : summaryOf({ policy }, { ...action, arguments: proposedArguments(action) }),
        was,
        now,
        because: reasons.map(({ kind, name }) => `${kind}:${name}`),
      })
    }
  }
  const byTool = tools.list((counts, name) => ({ name, ...counts }))
  return { ...headingOf(source, span), ...all, erased, tools: byTool, unguarded_calls }
}
