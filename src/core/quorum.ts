import type { Seat } from '../contract/verdict.ts'
import type { Outline } from './action.ts'
import type { Directory, Person } from './people.ts'
import type { Demand, Group } from './verdict.ts'

/** The part of an action that says who may approve it. */
export type Ballot = Pick<Outline, 'verdict' | 'requester' | 'escalations'>

export function belongsTo(person: Person, group: Group): boolean {
  return 'person' in group ? group.person === person.name : person.roles.includes(group.role)
}

function isBarred(ballot: Ballot, person: Person): boolean {
  return (
    person.suspended === true || (person.name === ballot.requester?.name && !ballot.verdict.self_approval)
  )
}

function fits(ballot: Ballot, demand: Demand, seat: Seat, person: Person): boolean {
  if (isBarred(ballot, person)) return false
  if (belongsTo(person, seat)) return true
  return (ballot.escalations ?? []).some(
    ({ source, step, to }) =>
      source === demand.source &&
      step < (demand.escalate?.length ?? 0) &&
      to.some((group) => belongsTo(person, group)),
  )
}

export function mayDecide(ballot: Ballot, person: Person): boolean {
  return ballot.verdict.demands.some((demand) =>
    demand.seats.some((seat) => fits(ballot, demand, seat, person)),
  )
}

/**
 * The seats that `people` leave empty, one item a place. Someone with two roles must go where they are
 * needed, so this is a maximum bipartite matching.
 */
export function emptySeats(ballot: Ballot, demand: Demand, people: readonly Person[]): Seat[] {
  const placeOf = new Map<Person, Seat>()
  const fill = (seat: Seat, tried: Set<Person>): boolean =>
    people.some((person) => {
      if (tried.has(person) || !fits(ballot, demand, seat, person)) return false
      tried.add(person)
      const taken = placeOf.get(person)
      if (taken && !fill(taken, tried)) return false
      placeOf.set(person, seat)
      return true
    })
  const empty: Seat[] = []
  for (const seat of demand.seats) {
    const places = 'count' in seat ? seat.count : 1
    for (let place = 0; place < places; place++) if (!fill(seat, new Set())) empty.push(seat)
  }
  return empty
}

export function meetsDemands(ballot: Ballot, people: readonly Person[]): boolean {
  return ballot.verdict.demands.every((demand) => emptySeats(ballot, demand, people).length === 0)
}

/** Those whose yes to the current digest counts today. */
export function voters(action: Outline, directory: Directory): Person[] {
  const people = new Set<Person>()
  for (const { type, by, digest, signed } of action.decisions) {
    if ((type !== 'approve' && type !== 'edit') || digest !== action.digest) continue
    if (action.verdict.passkey && !signed) continue
    const person = directory.get(by)
    if (person && mayDecide(action, person)) people.add(person)
  }
  return [...people]
}

export function describeSeats(seats: readonly Seat[]): string {
  return seats
    .map((seat) =>
      'person' in seat
        ? seat.person
        : `${seat.count} ${seat.count === 1 ? 'person' : 'people'} with the role ${seat.role}`,
    )
    .join(' and ')
}
