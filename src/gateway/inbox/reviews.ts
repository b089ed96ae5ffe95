import { YesonceError } from '../../contract/errors.ts'
import { COUNT_CAP } from '../../contract/inbox/list.ts'
import type { QueuePage, QueueQuery, QueueRow, Review, ReviewRequest } from '../../contract/inbox/reviews.ts'
import type { Action } from '../../core/action.ts'
import { audienceOf, canSee, labelsOf } from '../../core/audience.ts'
import { maySettle } from '../../core/outcome.ts'
import { type Person, type PersonCaller, seesEverything } from '../../core/people.ts'
import { eventOf, type Refusal } from '../../core/step.ts'
import { timeText } from '../../core/time.ts'
import { outlinesOf } from '../../store/actions.ts'
import { entriesOfType } from '../../store/inbox/entries.ts'
import { placeInQueue, queuedIds, unknownOutcomeIds } from '../../store/inbox/queue.ts'
import type { Db } from '../../store/tables.ts'
import type { Gateway } from '../gateway.ts'
import { record } from '../record.ts'
import { noSuchAction, onAction } from '../scope.ts'
import { followEndings } from './follow.ts'
import { readCursor, rowOf, visibleAmong } from './rows.ts'
import { directoryNow } from './seats.ts'

const TYPES = { fine: 'review.fine', flag: 'review.flagged' } as const

export async function reviewsOf(db: Db, ids: readonly string[]): Promise<Map<string, Review>> {
  const entries = await entriesOfType(db, ids, Object.values(TYPES))
  return new Map(
    entries.map(({ action_id, type, actor, at, content }) => [
      action_id as string,
      {
        outcome: type === TYPES.flag ? 'flag' : 'fine',
        by: actor,
        at: timeText(at),
        message: JSON.parse(content ?? '{}').message ?? null,
      },
    ]),
  )
}

/** A failed call is reviewed too: what the agent tried matters as much as what it did. */
export function whyNoReview(action: Action, person: Person | undefined): Refusal | undefined {
  if (
    action.verdict.approval !== 'after_call' ||
    (action.status !== 'executed' && action.status !== 'failed')
  ) {
    return { code: 'not_pending', detail: 'Only an after_call action with a known outcome is reviewed.' }
  }
  if (person && maySettle(action, person)) return undefined
  return { code: 'forbidden', detail: 'Only an approver or owner of this call can review it.' }
}

export async function review(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  { outcome, message }: ReviewRequest,
): Promise<Review> {
  if (outcome === 'flag' && !message?.trim())
    throw new YesonceError('invalid_request', 'A flag needs a message that says what is wrong.')
  await onAction(gateway, id, async (scope, action) => {
    if (!canSee(caller, action)) throw noSuchAction()
    const refusal = whyNoReview(action, scope.directory.get(caller.name))
    if (refusal) throw new YesonceError(refusal.code, refusal.detail)
    const db = await scope.tx.sql()
    const earlier = (await reviewsOf(db, [id])).get(id)
    if (earlier) throw new YesonceError('not_pending', `${earlier.by} has already reviewed this action.`)
    await placeInQueue(db, id, outcome === 'flag' ? 'flagged' : null, audienceOf(action))
    const facts = { tool: action.tool, roles: caller.roles, via: caller.via }
    const event = eventOf(action, TYPES[outcome], caller.name, facts, message ? { message } : undefined)
    return record(scope, action, { action, events: [event] })
  })
  return (await reviewsOf(gateway.store.db, [id])).get(id) as Review
}

/** Queues the next `after_call` actions that have ended. True if there may be more. */
export function followQueue(gateway: Gateway): Promise<boolean> {
  return followEndings(gateway, 'review-queue', async (tx, entries) => {
    const ended = entries.filter(({ type }) => type === 'action.executed' || type === 'action.failed')
    if (ended.length === 0) return
    const db = await tx.sql()
    const actions = await outlinesOf(
      db,
      ended.map(({ action_id }) => action_id as string),
      'after_call',
    )
    const reviewed = await reviewsOf(
      db,
      actions.map(({ id }) => id),
    )
    for (const action of actions)
      if (!reviewed.has(action.id)) await placeInQueue(db, action.id, 'open', audienceOf(action))
  })
}

type Item = [needs: QueueRow['needs'], id: string]

async function itemsAfter(
  db: Db,
  labels: string[] | undefined,
  query: QueueQuery,
  limit: number,
  [needs, id]: string[] = [],
): Promise<Item[]> {
  const unknown =
    query.state === 'open' && needs !== 'review' ? await unknownOutcomeIds(db, labels, limit, id) : []
  const queued = await queuedIds(db, query.state, labels, limit, needs === 'review' ? id : undefined)
  return [...unknown.map((each): Item => ['settle', each]), ...queued.map((each): Item => ['review', each])]
}

export async function listQueue(
  gateway: Gateway,
  caller: PersonCaller,
  query: QueueQuery,
): Promise<QueuePage> {
  const { db } = gateway.store
  const cursor = readCursor(query.cursor, /^(settle|review)\.(act_[0-9a-f]+)$/)
  if (await followQueue(gateway)) await followQueue(gateway)
  const labels = seesEverything(caller) ? undefined : labelsOf(caller)
  const counted = await itemsAfter(db, labels, query, Math.max(COUNT_CAP, query.limit) + 1)
  const items = cursor ? await itemsAfter(db, labels, query, query.limit + 1, cursor) : counted
  const page = items.slice(0, query.limit)
  const ids = page.map(([, id]) => id)
  const reviews = await reviewsOf(db, ids)
  const person = directoryNow(gateway).get(caller.name)
  const actions: QueueRow[] = []
  for await (const action of visibleAmong(gateway, caller, ids)) {
    actions.push({
      ...(await rowOf(gateway, action)),
      needs: action.status === 'outcome_unknown' ? 'settle' : 'review',
      can_act: !reviews.has(action.id) && person !== undefined && maySettle(action, person),
      review: reviews.get(action.id) ?? null,
    })
  }
  return {
    actions,
    next_cursor: items.length > page.length ? (page.at(-1) as Item).join('.') : null,
    count: counted.length > COUNT_CAP ? COUNT_CAP : counted.length - (page.length - actions.length),
    count_capped: counted.length > COUNT_CAP,
  }
}
