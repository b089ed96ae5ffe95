import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import type { Status } from '../contract/actions.ts'
import type { Action, Outline } from '../core/action.ts'
import { firstActionIdAt } from '../core/ids.ts'
import { actionFromRow, BULK, bulkUpTo, outlineFromRow } from './bulk.ts'
import type { Db, Tables } from './tables.ts'

export interface ActionFilter {
  status?: Status | undefined
  tool?: string | undefined
  agent?: string | undefined
  run_id?: string | undefined
  since?: number | undefined
  until?: number | undefined
  /** Only actions that one of these audience labels sees. */
  labels?: readonly string[] | undefined
  withoutDrills?: boolean | undefined
}

/** A larger result or bulk is left out of a list, so that a page of them cannot fill the memory. */
const SMALL_BYTES = 65_536

type ActionSelect<Row> = SelectQueryBuilder<Tables, 'actions', Row>

/** Spelt so that both planners see that the partial index on status applies. */
export function hasStatus(status: Status): Expression<SqlBool> {
  return status === 'executed'
    ? sql`actions.status = 'executed'`
    : sql`actions.status <> 'executed' and actions.status = ${sql.lit(status)}`
}

function filtered<Row>(
  select: ActionSelect<Row>,
  filter: ActionFilter,
  id: 'actions.id',
  inOrder = false,
): ActionSelect<Row> {
  let query = select
  // SQLite has no statistics to choose an index by, so all but the narrowest filter are hidden from it.
  let isIndexed = filter.status !== undefined && filter.status !== 'executed' && !filter.run_id
  if (filter.status && isIndexed) query = query.where(hasStatus(filter.status))
  isIndexed ||= inOrder
  for (const column of ['run_id', 'tool', 'agent', 'status'] as const) {
    const value = filter[column]
    if (value === undefined) continue
    const ref = sql.ref(`actions.${column}`)
    query = query.where(
      isIndexed || column === 'status'
        ? sql<SqlBool>`${ref} || '' = ${value}`
        : sql<SqlBool>`${ref} = ${value}`,
    )
    isIndexed = true
  }
  if (filter.withoutDrills) query = query.where('actions.drill', '=', 0)
  if (filter.since !== undefined) query = query.where(id, '>=', firstActionIdAt(filter.since))
  if (filter.until !== undefined) query = query.where(id, '<', firstActionIdAt(filter.until))
  return query
}

/** A cross join keeps SQLite to this order of tables, so that it walks one label's index. */
function seenBy(db: Db, label: string): ActionSelect<object> {
  const joined = db
    .selectFrom('audience')
    .crossJoin('actions')
    .whereRef('actions.id', '=', 'audience.action_id')
  return joined.where('audience.label', '=', label) as unknown as ActionSelect<object>
}

const AUDIENCE_ID = 'audience.action_id' as 'actions.id'

/** No JSON text is empty, so that stands for one that was left out. */
const SMALL_RESULT = sql<
  string | null
>`case when octet_length(result) > ${sql.lit(SMALL_BYTES)} then '' else result end`
const LISTED = ['actions.doc', bulkUpTo(SMALL_BYTES), SMALL_RESULT.as('result')] as const

async function merged(
  queries: ActionSelect<object>[],
  compare: (a: Outline, b: Outline) => number,
  limit: number,
): Promise<Outline[]> {
  const pages = await Promise.all(queries.map((query) => query.select(LISTED).limit(limit).execute()))
  const actions = new Map<string, Outline>()
  for (const row of pages.flat()) {
    const action = outlineFromRow(row)
    actions.set(action.id, action.result === '' ? { ...action, result: undefined, truncated: true } : action)
  }
  return [...actions.values()].sort(compare).slice(0, limit)
}

/** Newest first, from just before the action `before`. */
export function newestActions(
  db: Db,
  filter: ActionFilter,
  limit: number,
  before?: string,
): Promise<Outline[]> {
  const { labels, run_id, status } = filter
  const page = (select: ActionSelect<object>, id: 'actions.id'): ActionSelect<object> =>
    filtered(before ? select.where(id, '<', before) : select, filter, id).orderBy(id, 'desc')
  const newestFirst = (a: Outline, b: Outline): number => (a.id < b.id ? 1 : -1)
  if (labels && !run_id && (!status || status === 'executed')) {
    return merged(
      labels.map((label) => page(seenBy(db, label), AUDIENCE_ID)),
      newestFirst,
      limit,
    )
  }
  let select: ActionSelect<object> = db.selectFrom('actions')
  if (labels) {
    select = select.where(
      sql<SqlBool>`exists (select 1 from audience where action_id = actions.id and label in (${sql.join(labels)}))`,
    )
  }
  return merged([page(select, 'actions.id')], newestFirst, limit)
}

/** Waiting actions, soonest expiry first, from just after `after`. */
export function soonestActions(
  db: Db,
  filter: ActionFilter,
  limit: number,
  after?: Pick<Outline, 'expires_at' | 'id'>,
): Promise<Outline[]> {
  const page = (
    select: ActionSelect<object>,
    due: 'actions.due_at',
    id: 'actions.id',
  ): ActionSelect<object> =>
    filtered(select, { ...filter, status: undefined }, 'actions.id', true)
      .where(due, 'is not', null)
      .where(
        sql<SqlBool>`(${sql.ref(due)}, ${sql.ref(id)}) > (${after?.expires_at ?? 0}, ${after?.id ?? ''})`,
      )
      .where(sql<SqlBool>`actions.status || '' = 'pending_approval'`)
      .orderBy(due)
      .orderBy(id)
  const queries = filter.labels?.map((label) =>
    page(seenBy(db, label), 'audience.pending_until' as 'actions.due_at', AUDIENCE_ID),
  ) ?? [page(db.selectFrom('actions'), 'actions.due_at', 'actions.id')]
  return merged(queries, (a, b) => a.expires_at - b.expires_at || (a.id < b.id ? -1 : 1), limit)
}

/** These actions in this order, without their results or what is kept apart from their documents. */
export async function outlinesOf(
  db: Db,
  ids: readonly string[],
  approval?: 'after_call',
): Promise<Outline[]> {
  if (ids.length === 0) return []
  let query = db.selectFrom('actions').select(['id', 'doc']).where('id', 'in', ids)
  if (approval) query = query.where('approval', '=', approval)
  const rows = new Map((await query.execute()).map((row) => [row.id, row]))
  return ids.flatMap((id) => rows.get(id) ?? []).map(outlineFromRow)
}

export async function actionsWithoutResults(db: Db, ids: readonly string[]): Promise<Action[]> {
  if (ids.length === 0) return []
  const query = db
    .selectFrom('actions')
    .select(['doc', BULK.as('bulk')])
    .where('id', 'in', ids)
  return (await query.orderBy('id').execute()).map(actionFromRow)
}

export async function storedAction(db: Db, id: string): Promise<Action> {
  const query = db
    .selectFrom('actions')
    .select(['doc', BULK.as('bulk'), 'result'])
    .where('id', '=', id)
  return actionFromRow(await query.executeTakeFirstOrThrow())
}

export async function dueActionIds(db: Db, now: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom('actions')
    .select('id')
    .where('due_at', '<=', now)
    .orderBy('due_at')
    .limit(limit)
    .execute()
  return rows.map(({ id }) => id)
}

export async function unsentIdsOfRun(db: Db, agent: string, runId: string): Promise<string[]> {
  const ofRun = filtered(db.selectFrom('actions').select('id'), { agent, run_id: runId }, 'actions.id')
  const rows = await ofRun.where('status', 'in', ['pending_approval', 'approved']).execute()
  return rows.map(({ id }) => id)
}

export async function countByStatus(db: Db, status: Status): Promise<number> {
  const count = db.selectFrom('actions').select((eb) => eb.fn.countAll<number>().as('count'))
  return (await count.where(hasStatus(status)).executeTakeFirstOrThrow()).count
}
