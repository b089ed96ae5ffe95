import { type AliasedRawBuilder, sql } from 'kysely'
import type { Action, Bulk, Outline } from '../core/action.ts'
import { amend } from '../core/amend.ts'

// An action's row is rewritten at each step of its life and read by every list. So arguments and context that
// are large are kept beside it, in `bulks`, where they are written once and read only by those who need them.

const INLINE_CHARACTERS = 2000

/** About how long `value` is as JSON. It stops counting once past `most`. */
export function lengthOf(value: unknown, most = Number.POSITIVE_INFINITY): number {
  if (typeof value === 'string') return value.length + 2
  if (typeof value !== 'object' || value === null) return 8
  let length = 2
  for (const key in value) {
    length += key.length + lengthOf((value as Record<string, unknown>)[key], most - length)
    if (length > most) break
  }
  return length
}

export function bulkOf({ arguments: args, original_arguments, replaced_arguments, context }: Action): Bulk {
  return { arguments: args, original_arguments, replaced_arguments, context }
}

export function isBulky(action: Action): boolean {
  return lengthOf(bulkOf(action), INLINE_CHARACTERS) > INLINE_CHARACTERS
}

export function hasSameBulk(a: Action, b: Action): boolean {
  return (
    a.arguments === b.arguments &&
    a.original_arguments === b.original_arguments &&
    a.replaced_arguments === b.replaced_arguments &&
    a.context === b.context
  )
}

const NO_RESULT = { result: undefined }
const NO_BULK = {
  ...NO_RESULT,
  arguments: undefined,
  original_arguments: undefined,
  replaced_arguments: undefined,
  context: undefined,
} as Partial<Action>

/** What goes into `actions.doc`. */
export function documentOf(action: Action): string {
  if (action.apart) return JSON.stringify(amend(action, NO_BULK))
  return JSON.stringify(action.result === undefined ? action : amend(action, NO_RESULT))
}

/** In a query on `actions`: the action's bulk, or null if that is in its document. */
export const BULK = sql<string | null>`(select bulks.doc from bulks where bulks.action_id = actions.id)`

export const BULK_BYTES = sql<
  number | null
>`(select octet_length(bulks.doc) from bulks where bulks.action_id = actions.id)`

/** Leaves out a larger one, so that a page of actions cannot fill the memory. */
export function bulkUpTo(bytes: number): AliasedRawBuilder<string | null, 'bulk'> {
  return sql<string | null>`case when ${BULK_BYTES} <= ${sql.lit(bytes)} then ${BULK} end`.as('bulk')
}

export interface ActionRow {
  doc: string
  bulk?: string | null
  result?: string | null
}

/** It is whole unless the row lacks its bulk. */
export function outlineFromRow({ doc, bulk, result }: ActionRow): Outline {
  const rest = bulk ? (JSON.parse(bulk) as Partial<Action>) : {}
  return amend(JSON.parse(doc) as Action, Object.assign(rest, { result: result ?? undefined }))
}

/** `row.bulk` must be `BULK`, from the same statement as the document, or an edit could come between them. */
export function actionFromRow(row: ActionRow & { bulk: string | null }): Action {
  return outlineFromRow(row) as Action
}
