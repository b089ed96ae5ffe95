import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Db } from '../tables.ts'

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

function conditionsOf({ notRequestedBy, tool, agent }: WaitingFilter): RawBuilder<unknown> {
  const conditions = [sql`status = 'pending_approval'`]
  if (tool) conditions.push(sql`tool = ${tool}`)
  if (agent) conditions.push(sql`agent = ${agent}`)
  if (notRequestedBy) {
    conditions.push(sql`(coalesce(requester, '') <> ${notRequestedBy} or doc like '%"self_approval":true%')`)
  }
  // Neither planner can see into a CASE, so both walk the index that is already in order and stop early.
  return sql`case when ${sql.join(conditions, sql` and `)} then 1 end`
}

/** Where waiting actions stand, soonest expiry first. It returns no documents, so it also serves to count. */
export async function waitingPositions(
  db: Db,
  filter: WaitingFilter,
  limit: number,
  after: Position,
): Promise<Position[]> {
  const matches = conditionsOf(filter)
  const queries = filter.labels?.map((label) =>
    db
      .selectFrom('audience')
      .select(['pending_until as due', 'action_id as id'])
      .where('label', '=', label)
      .where('pending_until', 'is not', null)
      .where(sql<SqlBool>`(pending_until, action_id) > (${after.due}, ${after.id})`)
      .where(sql<SqlBool>`(select ${matches} from actions where actions.id = audience.action_id) is not null`)
      .orderBy('pending_until')
      .orderBy('action_id')
      .limit(limit),
  ) ?? [
    db
      .selectFrom('actions')
      .select(['due_at as due', 'id'])
      .where('due_at', 'is not', null)
      .where(sql<SqlBool>`(due_at, id) > (${after.due}, ${after.id}) and ${matches} is not null`)
      .orderBy('due_at')
      .orderBy('id')
      .limit(limit),
  ]
  const pages = (await Promise.all(queries.map((query) => query.execute()))) as Position[][]
  const distinct = new Map(pages.flat().map((position) => [position.id, position]))
  return [...distinct.values()].sort((a, b) => a.due - b.due || (a.id < b.id ? -1 : 1)).slice(0, limit)
}
