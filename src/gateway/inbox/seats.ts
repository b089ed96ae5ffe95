import type { OpenSeat } from '../../contract/inbox/card.ts'
import type { Seat } from '../../contract/verdict.ts'
import type { Directory, Person } from '../../core/people.ts'
import { type Ballot, emptySeats, mayDecide } from '../../core/quorum.ts'
import type { Gateway } from '../gateway.ts'
import { directoryAt } from '../settings.ts'

const MOST_CANDIDATES = 20

export function directoryNow({ loaded, store }: Gateway): Directory {
  return directoryAt(loaded, store.settings, store.now())
}

/** One vote may serve several demands, so each group is named once, with the most that any demand lacks. */
export function openSeats(ballot: Ballot, voted: readonly Person[], directory: Directory): OpenSeat[] {
  const open = new Map<string, OpenSeat>()
  for (const demand of ballot.verdict.demands) {
    const empty = emptySeats(ballot, demand, voted)
    for (const wanted of new Set(empty)) {
      const count = empty.filter((each) => each === wanted).length
      const seat: Seat = 'role' in wanted ? { role: wanted.role, count } : wanted
      const key = 'role' in seat ? `role:${seat.role}` : seat.person
      const known = open.get(key)?.seat
      if (known && (!('count' in known) || known.count >= count)) continue
      const only = { ...ballot, verdict: { ...ballot.verdict, demands: [{ ...demand, seats: [seat] }] } }
      const people = [...directory.values()].filter(
        (person) => !voted.includes(person) && mayDecide(only, person),
      )
      open.set(key, { seat, candidates: people.slice(0, MOST_CANDIDATES).map(({ name }) => name) })
    }
  }
  return [...open.values()]
}
