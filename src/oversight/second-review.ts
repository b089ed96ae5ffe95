import type { Config } from '../config/schema.ts'
import { YesonceError } from '../contract/errors.ts'
import type { SecondOpinion, SecondReview, SecondReviews } from '../contract/oversight.ts'
import type { Action } from '../core/action.ts'
import type { AuditEvent } from '../core/event.ts'
import { GATEWAY, type Person, type PersonCaller, seesEverything } from '../core/people.ts'
import { mayDecide } from '../core/quorum.ts'
import { eventOf } from '../core/step.ts'
import { timeText } from '../core/time.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { originsOf } from '../gateway/inbox/flags.ts'
import { directoryNow } from '../gateway/inbox/seats.ts'
import { record } from '../gateway/record.ts'
import { type Scope, scopeOf } from '../gateway/scope.ts'
import { summaryOf } from '../gateway/view.ts'
import { queueNotice } from '../notify/outbox/plain.ts'
import type { EntryHeader } from '../store/entries.ts'
import {
  addOwed,
  type Owed,
  overdue,
  owedBy,
  owedById,
  removeOwed,
} from '../store/oversight/second-reviews.ts'
import { randomText } from '../store/random.ts'
import type { Tx } from '../store/transaction.ts'
import { pick, unforeseeable } from './chance.ts'
import { DAY } from './period.ts'

const TIME_TO_ANSWER = 7 * DAY
const SHOWN = 20
const MOST_COUNTED = 1000

export function largestShareIn({ second_review = 0, tools }: Config): number {
  return Math.max(second_review, ...Object.values(tools).map((entry) => entry.second_review ?? 0))
}

/** Someone who could have decided it and had no part in it. Those who can read the log come last. */
function secondReviewerOf({ directory }: Scope, action: Action): Person | undefined {
  const involved = new Set([action.requester?.name, ...action.decisions.map(({ by }) => by)])
  const qualified = [...directory.values()].filter(
    (person) => !involved.has(person.name) && mayDecide(action, person),
  )
  return (
    pick(qualified.filter((person) => !seesEverything({ ...person, kind: 'person', via: 'token' }))) ??
    pick(qualified)
  )
}

/** Draws from the calls that people let through. */
export async function drawSecondReviews(gateway: Gateway, tx: Tx, entries: EntryHeader[]): Promise<void> {
  const scope = scopeOf(gateway, tx)
  const largestShare = largestShareIn(scope.loaded.config)
  for (const { type, facts, action_id } of entries) {
    if (type !== 'action.dispatched' || JSON.parse(facts).approved_by.length === 0) continue
    const lot = unforeseeable()
    if (lot >= largestShare) continue
    const action = (await tx.getAction(action_id as string)) as Action
    const share =
      scope.policy.tool(action.tool)?.entry.second_review ?? scope.loaded.config.second_review ?? 0
    const reviewer = lot < share && !action.erased ? secondReviewerOf(scope, action)?.name : undefined
    if (reviewer === undefined) continue
    const events = [eventOf(action, 'second_review.assigned', GATEWAY, { reviewer })]
    await record(scope, action, { action: { ...action, blind: reviewer }, events })
    const owed = {
      id: `rev_${randomText(12, 'hex')}`,
      action_id: action.id,
      reviewer,
      due_at: tx.now + TIME_TO_ANSWER,
    }
    const isFirst = (await owedBy(await tx.sql(), reviewer, tx.now, 1)).length === 0
    await addOwed(await tx.sql(), owed)
    if (!isFirst) continue
    await queueNotice(tx, [reviewer], {
      title: 'A second review waits for you',
      text: 'Say whether you would have approved a request. Nothing waits on your answer; it checks the process.',
      path: '/oversight/second-reviews',
    })
  }
}

async function close(scope: Scope, owed: Owed, event: (action: Action) => AuditEvent): Promise<void> {
  const action = (await scope.tx.getAction(owed.action_id)) as Action
  await record(scope, action, { action: { ...action, blind: undefined }, events: [event(action)] })
  await removeOwed(await scope.tx.sql(), owed.id)
}

/** True if there may be more. */
export async function lapseSecondReviews(gateway: Gateway): Promise<boolean> {
  const { store } = gateway
  if ((await overdue(store.db, store.now(), 1)).length === 0) return false
  return store.write(async (tx) => {
    const late = await overdue(await tx.sql(), tx.now, SHOWN)
    for (const owed of late) {
      const facts = { reviewer: owed.reviewer }
      await close(scopeOf(gateway, tx), owed, (action) =>
        eventOf(action, 'second_review.lapsed', GATEWAY, facts),
      )
    }
    return late.length === SHOWN
  })
}

function canReview(action: Action, person: Person | undefined): boolean {
  return !action.erased && person !== undefined && mayDecide(action, person)
}

/** The call as it was made. Even that it was edited would say something of the first review. */
async function blindViewOf(gateway: Gateway, { id, due_at }: Owed, action: Action): Promise<SecondReview> {
  const { userRequest, sources } = await originsOf(gateway, action)
  const trusted = (action.context?.evidence ?? []).filter(({ untrusted }) => !untrusted)
  return {
    id,
    tool: action.tool,
    agent: action.agent,
    requester: action.requester?.name ?? null,
    summary: summaryOf(gateway, action),
    arguments: action.arguments,
    context: {
      goal: action.context?.goal,
      user_request: userRequest ?? undefined,
      evidence: [...trusted, ...sources.map(({ source, text }) => ({ source, text, untrusted: true }))],
    },
    reasons: action.verdict.reasons.filter(({ kind }) => kind !== 'edited').map(({ text }) => text),
    due_at: timeText(due_at),
  }
}

export async function listSecondReviews(gateway: Gateway, caller: PersonCaller): Promise<SecondReviews> {
  const { store } = gateway
  const person = directoryNow(gateway).get(caller.name)
  const all = await owedBy(store.db, caller.name, store.now(), MOST_COUNTED)
  const page: SecondReviews = { second_reviews: [], count: all.length }
  for (const owed of all) {
    if (page.second_reviews.length === SHOWN) break
    const action = (await store.getAction(owed.action_id)) as Action
    if (canReview(action, person)) page.second_reviews.push(await blindViewOf(gateway, owed, action))
    else page.count--
  }
  return page
}

/** Returns the action's id: its reviewer may now see what the first one said. */
export function giveSecondOpinion(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  { verdict, message }: SecondOpinion,
): Promise<string> {
  return gateway.store.write(async (tx) => {
    const scope = scopeOf(gateway, tx)
    const owed = await owedById(await tx.sql(), id)
    const action =
      owed?.reviewer === caller.name && owed.due_at > tx.now && (await tx.getAction(owed.action_id))
    if (!owed || !action || !canReview(action, scope.directory.get(caller.name))) {
      throw new YesonceError(
        'not_found',
        'You owe no such second review. It may be answered already, or have lapsed.',
      )
    }
    const type = verdict === 'agree' ? 'second_review.agreed' : 'second_review.disagreed'
    const facts = { tool: action.tool, roles: caller.roles, via: caller.via }
    await close(scope, owed, () =>
      eventOf(action, type, caller.name, facts, message ? { message } : undefined),
    )
    return action.id
  })
}
