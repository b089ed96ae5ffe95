import { YesonceError } from '../../contract/errors.ts'
import type { Row } from '../../contract/inbox/list.ts'
import { type Action, isWhole, type Outline } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import type { PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import { outlinesOf } from '../../store/actions.ts'
import type { Gateway } from '../gateway.ts'
import { summaryOf } from '../view.ts'
import { Pace } from './pace.ts'

const LONGEST_SUMMARY = 300
const FETCH = 100
const SUMMARIES_KEPT = 4096

/** By policy and digest, which together fix a summary. */
const summaries = new WeakMap<object, Map<string, string>>()

/** Those of these actions that the caller may see. An audience label outlives the edit that took that right away. */
export async function* visibleAmong(
  { store }: Gateway,
  caller: PersonCaller,
  ids: readonly string[],
): AsyncGenerator<Outline> {
  const pace = new Pace()
  for (let from = 0; from < ids.length; from += FETCH) {
    for (const action of await outlinesOf(store.db, ids.slice(from, from + FETCH))) {
      if (canSee(caller, action)) yield action
      if (pace.isUp) await pace.rest()
    }
  }
}

function shortened(summary: string): string {
  if (summary.length <= LONGEST_SUMMARY) return summary
  // Joined anew, since a slice would keep the whole text in memory.
  return [...summary.slice(0, LONGEST_SUMMARY - 1).replace(/[\uD800-\uDBFF]$/, ''), '…'].join('')
}

/** Large arguments are read for it once, however often a list is shown. */
async function shortSummaryOf(gateway: Gateway, outline: Outline): Promise<string> {
  const { policy, store } = gateway
  if (isWhole(outline)) return shortened(summaryOf(gateway, outline))
  const kept = summaries.get(policy) ?? new Map<string, string>()
  const known = kept.get(outline.digest)
  if (known !== undefined) return known
  const action = (await store.getAction(outline.id)) as Action
  const summary = shortened(summaryOf({ policy }, action))
  if (kept.size >= SUMMARIES_KEPT) kept.clear()
  summaries.set(policy, kept.set(action.digest, summary))
  return summary
}

export async function rowOf(gateway: Gateway, action: Outline): Promise<Row> {
  return {
    action_id: action.id,
    status: action.status,
    tool: action.tool,
    kind: action.kind,
    agent: action.agent,
    run_id: action.run_id,
    requester: action.requester,
    summary: await shortSummaryOf(gateway, action),
    risks: gateway.policy.tool(action.tool)?.entry.risks ?? [],
    untrusted: action.untrusted === true,
    created_at: timeText(action.created_at),
    expires_at: timeText(action.expires_at),
  }
}

/** The two parts of a cursor of the form that `pattern` describes. */
export function readCursor(cursor: string | undefined, pattern: RegExp): [string, string] | undefined {
  if (cursor === undefined) return undefined
  const [, first, second] = pattern.exec(cursor) ?? []
  if (first !== undefined && second !== undefined) return [first, second]
  throw new YesonceError(
    'invalid_request',
    'This cursor is not from this list. Send the next_cursor of the page before.',
  )
}
