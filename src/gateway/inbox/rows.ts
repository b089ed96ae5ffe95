import { YesonceError } from '../../contract/errors.ts'
import type { Row } from '../../contract/inbox/list.ts'
import type { Action } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import type { PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import { actionsWithoutResults } from '../../store/inbox/actions.ts'
import type { Gateway } from '../gateway.ts'
import { summaryOf } from '../view.ts'
import { Pace } from './pace.ts'

const LONGEST_SUMMARY = 300
/** Documents are read this many at a time, since each may hold a megabyte. */
const FETCH = 20

/** Those of these actions that the caller may see. An audience label outlives the edit that took that right away. */
export async function* visibleAmong(
  { store }: Gateway,
  caller: PersonCaller,
  ids: readonly string[],
): AsyncGenerator<Action> {
  const pace = new Pace()
  for (let from = 0; from < ids.length; from += FETCH) {
    for (const action of await actionsWithoutResults(store.db, ids.slice(from, from + FETCH))) {
      if (canSee(caller, action)) yield action
      if (pace.isUp) await pace.rest()
    }
  }
}

export function rowOf(gateway: Gateway, action: Action): Row {
  const summary = summaryOf(gateway, action)
  return {
    action_id: action.id,
    status: action.status,
    tool: action.tool,
    kind: action.kind,
    agent: action.agent,
    run_id: action.run_id,
    requester: action.requester,
    summary:
      summary.length > LONGEST_SUMMARY
        ? `${summary.slice(0, LONGEST_SUMMARY - 1).replace(/[\uD800-\uDBFF]$/, '')}…`
        : summary,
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
