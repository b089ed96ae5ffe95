import { setTimeout as sleep } from 'node:timers/promises'
import type { ActionEvent } from '../contract/events.ts'
import { canSee } from '../core/audience.ts'
import { type Caller, seesEverything } from '../core/people.ts'
import { timeText } from '../core/time.ts'
import { outlinesOf } from '../store/actions.ts'
import { type ActionEntry, actionEntriesBetween } from '../store/entries.ts'
import type { Gateway } from './gateway.ts'

const PAGE = 500
/** A busy gateway's streams read in gulps, not once a commit. */
const PAUSE = 25

/** The events after `after` that the caller may see, in order, until aborted. `caller` is asked before each page. */
export async function* eventsAfter(
  gateway: Gateway,
  caller: () => Promise<Caller>,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<ActionEvent[]> {
  const { feed, db } = gateway.store
  for (let cursor = after; !signal.aborted; ) {
    if (cursor >= feed.seq) {
      await feed.grown(cursor, signal)
      await sleep(PAUSE)
      continue
    }
    const who = await caller()
    const upTo = Math.min(feed.seq, cursor + PAGE)
    const entries = await actionEntriesBetween(db, cursor, upTo, who.kind === 'agent' ? who.name : undefined)
    const visible = await visibleTo(gateway, who, entries)
    if (visible.length > 0)
      yield visible.map(({ requester: _requester, drill: _drill, at, ...event }) => ({
        ...event,
        at: timeText(at),
      }))
    cursor = upTo
  }
}

async function visibleTo({ store }: Gateway, caller: Caller, entries: ActionEntry[]): Promise<ActionEntry[]> {
  if (caller.kind === 'agent') {
    return entries.filter(({ drill, requester }) => !drill && (caller.pinnedTo ?? requester) === requester)
  }
  if (seesEverything(caller)) return entries
  const actions = await outlinesOf(store.db, [...new Set(entries.map(({ action_id }) => action_id))])
  const seen = new Set(actions.filter((action) => canSee(caller, action)).map(({ id }) => id))
  return entries.filter(({ action_id }) => seen.has(action_id))
}
