import { type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import type { Db, Tables } from '../tables.ts'

export interface WaitingFilter {
  /** Audience labels; without them, everything that waits. */
  labels: readonly string[] | undefined
  /** Leaves out what was asked for on this person's behalf, unless they may approve it themselves. */
  notRequestedBy: string | undefined
  tool: string | undefined
  agent: string | undefined
}

export interface Position {
  due: number
  id: string
}

/** Where waiting actions stand, soonest expiry first. It reads no documents, so it also serves to count. */
export async function waitingPositions(
  db: Db,
  { labels, notRequestedBy, tool, agent }: WaitingFilter,
  limit: number,
  after: Position = { due: 0, id: '' },
): Promise<Position[]> {
  const page = (
    select: SelectQueryBuilder<Tables, 'actions', object>,
    due: string,
    id: string,
  ): Promise<Position[]> => {
    let query = select.where(
      sql<SqlBool>`${sql.ref(due)} is not null and (${sql.ref(due)}, ${sql.ref(id)}) > (${after.due}, ${after.id})`,
    )
    // The `|| ''` keeps both planners on the index that is already in order.
    if (tool) query = query.where(sql<SqlBool>`actions.tool || '' = ${tool}`)
    if (agent) query = query.where(sql<SqlBool>`actions.agent || '' = ${agent}`)
    if (notRequestedBy) {
      query = query.where(
        sql<SqlBool>`(coalesce(actions.requester, '') <> ${notRequestedBy} or actions.doc like '%"self_approval":true%')`,
      )
    }
    return query
      .select([sql.ref<number>(due).as('due'), sql.ref<string>(id).as('id')])
      .orderBy(sql.ref(due))
      .orderBy(sql.ref(id))
      .limit(limit)
      .execute()
  }
  if (!labels) {
    const waiting = db.selectFrom('actions').where(sql<SqlBool>`actions.status || '' = 'pending_approval'`)
    return page(waiting, 'actions.due_at', 'actions.id')
  }
  const pages = await Promise.all(
    labels.map((label) => {
      const seen = db
        .selectFrom('audience')
        .crossJoin('actions')
        .whereRef('actions.id', '=', 'audience.action_id')
        .where('audience.label', '=', label)
      return page(seen as never, 'audience.pending_until', 'audience.action_id')
    }),
  )
  const distinct = new Map(pages.flat().map((position) => [position.id, position]))
  return [...distinct.values()].sort((a, b) => a.due - b.due || (a.id < b.id ? -1 : 1)).slice(0, limit)
}
