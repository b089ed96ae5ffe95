import { setImmediate as nextTurn } from 'node:timers/promises'
import { type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import type { Entry } from '../../audit/entry.ts'
import type { Leaf } from '../../audit/line.ts'
import type { Status } from '../../contract/actions.ts'
import type { Db, Tables } from '../tables.ts'

// SQLite is read on the gate's own thread, so every query here is bounded in rows and in bytes.

const PAGE_ROWS = 512
const PAGE_BYTES = 4_000_000
const MESSAGE_BYTES = 100_000
/** How far a clock that is set back may disorder the entries' times. */
const CLOCK_STEP = 600_000
const LEAF_COLUMNS = ['seq', 'at', 'type', 'actor', 'action_id', 'facts', 'content_hash'] as const

type Entries = SelectQueryBuilder<Tables, 'entries', object>

/** The entries after `after`, up to and including `upTo`. */
export interface Stretch {
  after: number
  upTo: number
}

/** Milliseconds; `until` is excluded. */
export interface Period {
  since?: number | undefined
  until?: number | undefined
}

export interface EntryFilter extends Period {
  /** A whole type, or its first word. */
  type?: string | undefined
  actor?: string | undefined
  action_id?: string | undefined
  text?: string | undefined
}

function within(db: Db, { after, upTo }: Stretch): Entries {
  return db.selectFrom('entries').where('seq', '>', after).where('seq', '<=', upTo)
}

/** The leaves of a stretch in pages, with a pause for other work before each. */
export async function* leafPages(db: Db, stretch: Stretch, filter: EntryFilter = {}): AsyncGenerator<Leaf[]> {
  for (let after = stretch.after; after < stretch.upTo; after += PAGE_ROWS) {
    await nextTurn()
    const page = within(db, { after, upTo: Math.min(after + PAGE_ROWS, stretch.upTo) })
    yield await filtered(page, filter).select(LEAF_COLUMNS).orderBy('seq').execute()
  }
}

export interface EntryPage extends Stretch {
  entries: Entry[]
}

/** The entries of a stretch in pages, each naming the part that it has dealt with. */
export async function* entryPages(
  db: Db,
  stretch: Stretch,
  filter: EntryFilter = {},
  order: 'asc' | 'desc' = 'asc',
): AsyncGenerator<EntryPage> {
  let { after, upTo } = stretch
  while (after < upTo) {
    await nextTurn()
    const sizes = await filtered(within(db, { after, upTo }), { action_id: filter.action_id })
      .select(['seq', sql<number | null>`octet_length(content)`.as('bytes')])
      .orderBy('seq', order)
      .limit(PAGE_ROWS)
      .execute()
    let total = 0
    const last =
      sizes.find(({ bytes }) => {
        total += bytes ?? 0
        return total > PAGE_BYTES
      })?.seq ?? sizes[PAGE_ROWS - 1]?.seq
    const page = order === 'asc' ? { after, upTo: last ?? upTo } : { after: last ? last - 1 : after, upTo }
    yield {
      ...page,
      entries: await filtered(within(db, page), filter).selectAll().orderBy('seq', order).execute(),
    }
    if (order === 'asc') after = page.upTo
    else upTo = page.after
  }
}

export function entriesOfAction(db: Db, actionId: string): Promise<Entry[]> {
  return db.selectFrom('entries').selectAll().where('action_id', '=', actionId).orderBy('seq').execute()
}

export interface Story {
  status: Status
  entries: Entry[]
}

/** Each action's status and entries, in the order of the requests. Tools' results, which may be huge, are left out. */
export async function storiesOf(db: Db, ids: readonly string[]): Promise<Story[]> {
  const content = sql<
    string | null
  >`case when type in ('action.executed', 'action.failed', 'action.late_result')
    and octet_length(content) > ${MESSAGE_BYTES} then '{}' else content end`
  const rows = await db
    .selectFrom('entries')
    .innerJoin('actions', 'actions.id', 'entries.action_id')
    .select([...LEAF_COLUMNS, 'salt', content.as('content'), 'status'])
    .where('action_id', 'in', ids)
    .orderBy('seq')
    .execute()
  const stories = new Map<string | null, Story>()
  for (const { status, ...entry } of rows) {
    const story = stories.get(entry.action_id) ?? { status, entries: [] }
    stories.set(entry.action_id, story)
    story.entries.push(entry)
  }
  return [...stories.values()]
}

/** The part of the log in which a period's entries lie. Its edges hold some others too. */
export async function stretchOf(db: Db, { since, until }: Period): Promise<Stretch> {
  const { seq: size } = await db.selectFrom('head').select('seq').executeTakeFirstOrThrow()
  return {
    after: since === undefined ? 0 : await lastSeqBefore(db, since - CLOCK_STEP, size),
    upTo: until === undefined ? size : await lastSeqBefore(db, until + CLOCK_STEP, size),
  }
}

/** Entries are in the order of their times, so this bisects. */
async function lastSeqBefore(db: Db, time: number, size: number): Promise<number> {
  let low = 0
  for (let high = size; low < high; ) {
    const middle = Math.ceil((low + high) / 2)
    const row = await db.selectFrom('entries').select('at').where('seq', '=', middle).executeTakeFirst()
    if (row && row.at < time) low = middle
    else high = middle - 1
  }
  return low
}

const escapeLike = (text: string): string => text.replace(/[!%_]/g, '!$&')

function filtered(entries: Entries, { type, actor, action_id, text, since, until }: EntryFilter): Entries {
  let query = entries
  if (type)
    query = query.where(sql<SqlBool>`(type = ${type} or type like ${`${escapeLike(type)}.%`} escape '!')`)
  if (actor) query = query.where('actor', '=', actor)
  if (action_id) query = query.where('action_id', '=', action_id)
  if (since !== undefined) query = query.where('at', '>=', since)
  if (until !== undefined) query = query.where('at', '<', until)
  if (text) {
    const whole = sql`type || ' ' || actor || ' ' || coalesce(action_id, '') || facts || coalesce(content, '')`
    const pattern = `%${escapeLike(JSON.stringify(text).slice(1, -1))}%`
    query = query.where(sql<SqlBool>`lower(${whole}) like lower(${pattern}) escape '!'`)
  }
  return query
}
