import { setImmediate as nextTurn } from 'node:timers/promises'
import { type Action, isWhole } from '../../core/action.ts'
import { firstActionIdAt } from '../../core/ids.ts'
import { actionsWithoutResults } from '../actions.ts'
import { bulkUpTo, outlineFromRow } from '../bulk.ts'
import type { EntryHeader } from '../entries.ts'
import type { Db } from '../tables.ts'
import { oversightDb } from './schema.ts'

const PAGE = 100
/** A larger action is read by itself, so that no page holds the event loop for long. */
const LARGE_BYTES = 16_000

export interface Span {
  since: number
  until: number
}

export type Note = Pick<EntryHeader, 'at' | 'type' | 'actor' | 'facts'>

/** An action, without its result, and those of its entries that say what the document does not. */
export interface Story {
  action: Action
  notes: readonly Note[]
}

export const INCIDENT = 'incident.flagged'

const NOTED = [
  'action.requested',
  'card.opened',
  'review.flagged',
  'second_review.agreed',
  'second_review.disagreed',
  INCIDENT,
]

/** Noted only of an expired action, whose document does not say whether people had approved it. */
export const VOTES = ['action.approved', 'action.edited']

/** The actions made in a span, oldest first, in short pages between which the gate has its turn. */
export async function* storiesIn(db: Db, span: Span, signal?: AbortSignal): AsyncGenerator<Story[]> {
  const end = firstActionIdAt(span.until)
  for (let after = firstActionIdAt(span.since); ; ) {
    signal?.throwIfAborted()
    const rows = await db
      .selectFrom('actions')
      .select(['id', 'approval', 'status', 'doc', bulkUpTo(LARGE_BYTES)])
      .where('id', '>', after)
      .where('id', '<', end)
      .orderBy('id')
      .limit(PAGE)
      .execute()
    const last = rows.at(-1)?.id
    if (last === undefined) return
    const flagged = await incidentsBetween(db, after, last)
    const notes = await notesOf(
      db,
      rows.filter(({ id, approval }) => approval.endsWith('_call') || flagged.has(id)).map(({ id }) => id),
      NOTED,
    )
    const expired = rows.filter(({ status }) => status === 'expired').map(({ id }) => id)
    for (const [id, votes] of await notesOf(db, expired, VOTES)) notes.get(id)?.push(...votes)
    let page: Story[] = []
    for (const row of rows) {
      const outline = outlineFromRow(row)
      const [action] = isWhole(outline) ? [outline] : await actionsWithoutResults(db, [row.id])
      page.push({ action: action as Action, notes: notes.get(row.id) ?? [] })
      if (isWhole(outline) && row.id !== last) continue
      yield page
      page = []
      await nextTurn()
    }
    after = last
  }
}

async function notesOf(db: Db, ids: string[], types: string[]): Promise<Map<string, Note[]>> {
  const notes = new Map<string, Note[]>(ids.map((id) => [id, []]))
  if (ids.length === 0) return notes
  const rows = await db
    .selectFrom('entries')
    .select(['action_id', 'at', 'type', 'actor', 'facts'])
    .where('action_id', 'in', ids)
    .where('type', 'in', types)
    .execute()
  for (const row of rows) notes.get(row.action_id as string)?.push(row)
  return notes
}

async function incidentsBetween(db: Db, after: string, last: string): Promise<Set<string>> {
  const rows = await oversightDb(db)
    .selectFrom('incidents')
    .select('action_id')
    .where('action_id', '>', after)
    .where('action_id', '<=', last)
    .execute()
  return new Set(rows.map(({ action_id }) => action_id))
}

export async function addIncident(db: Db, action_id: string): Promise<void> {
  const insert = oversightDb(db).insertInto('incidents').values({ action_id })
  await insert.onConflict((conflict) => conflict.doNothing()).execute()
}

export async function hasActionsIn(db: Db, { since, until }: Span): Promise<boolean> {
  const ids = db.selectFrom('actions').select('id').where('id', '>', firstActionIdAt(since))
  return (await ids.where('id', '<', firstActionIdAt(until)).limit(1).execute()).length > 0
}
