import { type SqlBool, sql } from 'kysely'
import type { Db } from '../tables.ts'
import { notifyDb } from './tables.ts'

/** Stands among the names of a route that is `vacant`. */
export const NOBODY = '?'

export interface Assignee {
  person: string
  standing_in_for: string | null
}

/** Who has a waiting action, and who has heard of it. */
export interface Route {
  action_id: string
  /** When to look at it again. */
  due_at: number
  /** The length of the log when it was last looked at. */
  seq: number
  assigned: Assignee[]
  /** A seat is open that nobody could be given. */
  vacant: boolean
  /** Those who have heard of the arguments as they are now. */
  told: string[]
  /** How many edits that was after. */
  edits: number
  /** Those who passed it up. */
  passed: string[]
  reminded: boolean
}

/** With `current`, leaves out routes that are due or whose action has changed since. */
export async function routesOf(
  db: Db,
  ids: readonly string[],
  current?: { now: number },
): Promise<Map<string, Route>> {
  if (ids.length === 0) return new Map()
  let query = notifyDb(db).selectFrom('routes').select('doc').where('action_id', 'in', ids)
  if (current) {
    query = query.where(
      sql<SqlBool>`due_at + 0 > ${current.now} and not exists
        (select 1 from entries where entries.action_id = routes.action_id and entries.seq + 0 > routes.seq)`,
    )
  }
  const routes = (await query.execute()).map(({ doc }): Route => JSON.parse(doc))
  return new Map(routes.map((route) => [route.action_id, route]))
}

export async function replaceRoutes(db: Db, old: readonly string[], routes: readonly Route[]): Promise<void> {
  if (old.length > 0) await notifyDb(db).deleteFrom('routes').where('action_id', 'in', old).execute()
  if (routes.length === 0) return
  const rows = routes.map((route) => ({
    action_id: route.action_id,
    due_at: route.due_at,
    seq: route.seq,
    assigned: `,${route.assigned.map(({ person }) => person).join(',')},${route.vacant ? `${NOBODY},` : ''}`,
    doc: JSON.stringify(route),
  }))
  await notifyDb(db).insertInto('routes').values(rows).execute()
}

export async function dueRouteIds(db: Db, now: number, limit: number): Promise<string[]> {
  const due = notifyDb(db).selectFrom('routes').select('action_id').where('due_at', '<=', now)
  return (await due.orderBy('due_at').limit(limit).execute()).map(({ action_id }) => action_id)
}

/** Makes a person's routes due. A `_` in the name may wake a few more, which changes nothing. */
export async function wakeRoutesOf(db: Db, person: string, now: number): Promise<void> {
  await notifyDb(db)
    .updateTable('routes')
    .set({ due_at: now })
    .where('assigned', 'like', `%,${person},%`)
    .execute()
}
