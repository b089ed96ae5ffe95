import { setImmediate as nextTurn } from 'node:timers/promises'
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

/** One query looks at this many waiting actions at most, since on SQLite it holds up the gate. */
const LONGEST_STRIDE = 2048

/** An index that is in the order of expiry, and what is wanted of its rows. */
interface Walk {
  rows: RawBuilder<unknown>
  due: RawBuilder<unknown>
  id: RawBuilder<unknown>
  wanted: RawBuilder<unknown>
}

/** `actions_due` holds both columns, so a row that fails here is never read. The `|| ''` keeps the planners on it. */
function ofToolAndAgent({ tool, agent }: WaitingFilter): RawBuilder<unknown>[] {
  return [...(tool ? [sql`tool || '' = ${tool}`] : []), ...(agent ? [sql`agent || '' = ${agent}`] : [])]
}

function isWaiting({ notRequestedBy }: WaitingFilter): RawBuilder<unknown>[] {
  const notOwn = sql`(coalesce(requester, '') <> ${notRequestedBy} or doc like '%"self_approval":true%')`
  return [sql`status = 'pending_approval'`, ...(notRequestedBy ? [notOwn] : [])]
}

/** Neither planner can see into a CASE, so both walk the index that is already in order and stop early. */
function opaque(conditions: RawBuilder<unknown>[]): RawBuilder<unknown> {
  return sql`case when ${sql.join(conditions, sql` and `)} then 1 end`
}

function byLabel(label: string, filter: WaitingFilter): Walk {
  const matches = opaque([...isWaiting(filter), ...ofToolAndAgent(filter)])
  return {
    rows: sql`audience where label = ${label} and pending_until is not null`,
    due: sql`pending_until`,
    id: sql`action_id`,
    wanted: sql`(select ${matches} from actions where actions.id = audience.action_id) is not null`,
  }
}

function byDue(filter: WaitingFilter, label?: string): Walk {
  const isSeen = sql`(select pending_until from audience where label = ${label} and action_id = actions.id) is not null`
  const matches = opaque([...isWaiting(filter), ...(label ? [isSeen] : [])])
  return {
    rows: sql`actions where due_at is not null`,
    due: sql`due_at`,
    id: sql`id`,
    wanted: sql.join([...ofToolAndAgent(filter), sql`${matches} is not null`], sql` and `),
  }
}

/** Takes `first` for one stride. If that neither fills the page nor ends, `then` goes on from there. */
async function walk(db: Db, first: Walk, then: Walk, limit: number, after: Position): Promise<Position[]> {
  const found: Position[] = []
  for (let way = first, from = after, stride = 2 * limit; ; way = then) {
    const { rows, due, id, wanted } = way
    const page = async (where: RawBuilder<SqlBool>, count: number, offset: number): Promise<Position[]> => {
      const query = sql<Position>`select ${due} as due, ${id} as id from ${rows}
        and (${due}, ${id}) > (${from.due}, ${from.id}) and ${where}
        order by ${due}, ${id} limit ${count} offset ${offset}`
      return (await query.execute(db)).rows
    }
    const [edge] = await page(sql`true`, 1, stride)
    const upToEdge = edge ? sql`(${due}, ${id}) <= (${edge.due}, ${edge.id})` : sql`true`
    found.push(...(await page(sql`${upToEdge} and ${wanted}`, limit - found.length, 0)))
    if (!edge || found.length === limit) return found
    from = edge
    stride = Math.min(4 * stride, LONGEST_STRIDE)
    await nextTurn()
  }
}

/** Where waiting actions stand, soonest expiry first. It returns no documents, so it also serves to count. */
export async function waitingPositions(
  db: Db,
  filter: WaitingFilter,
  limit: number,
  after: Position,
): Promise<Position[]> {
  const walks = filter.labels?.map((label): [Walk, Walk] => {
    const own = byLabel(label, filter)
    return [own, filter.tool || filter.agent ? byDue(filter, label) : own]
  }) ?? [[byDue(filter), byDue(filter)]]
  const pages = await Promise.all(walks.map(([first, then]) => walk(db, first, then, limit, after)))
  const distinct = new Map(pages.flat().map((position) => [position.id, position]))
  return [...distinct.values()].sort((a, b) => a.due - b.due || (a.id < b.id ? -1 : 1)).slice(0, limit)
}
