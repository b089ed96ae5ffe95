import { YesonceError } from '../../contract/errors.ts'
import type { Row } from '../../contract/inbox/list.ts'
import type { Action } from '../../core/action.ts'
import type { Gateway } from '../gateway.ts'
import { summaryOf, timeText } from '../view.ts'

const LONGEST_SUMMARY = 300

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
