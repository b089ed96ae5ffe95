import type { Action } from '../../core/action.ts'
import type { Directory, Person } from '../../core/people.ts'
import { type Ballot, emptySeats, mayDecide, voters } from '../../core/quorum.ts'
import type { Assignee } from '../../store/notify/routes.ts'

/** Who there is to ask. */
export interface Staff {
  directory: Directory
  /** Each absent person's delegate. */
  away: ReadonlyMap<string, string | null>
  capped: ReadonlySet<string>
  /** When each person last had a turn, as a count that only rises. */
  turns: ReadonlyMap<string, number>
}

export interface Wishes {
  /** Assignments that stand, as long as they still fill a seat. */
  kept: readonly Assignee[]
  first: readonly string[]
  /** Asked only if nobody else can be. */
  last: readonly string[]
}

export function isAvailable({ away, capped }: Staff, name: string): boolean {
  return !away.has(name) && !capped.has(name)
}

/** How many places `people` leave empty, over all demands. */
function vacancies(ballot: Ballot, people: readonly Person[]): number {
  return ballot.verdict.demands.reduce((sum, demand) => sum + emptySeats(ballot, demand, people).length, 0)
}

/** One person for each open seat, those who have waited longest for a turn first. */
export function assign(
  action: Action,
  staff: Staff,
  wishes: Wishes,
): { assigned: Assignee[]; vacant: boolean } {
  const { directory, away } = staff
  const voted = voters(action, directory)
  const chosen = new Map<Person, Assignee>()
  const open = (...more: Person[]): number => vacancies(action, [...voted, ...chosen.keys(), ...more])
  let left = open()
  const helps = (person: Person | undefined): person is Person =>
    person !== undefined && !voted.includes(person) && !chosen.has(person) && open(person) < left
  const offer = (assignee: Assignee): void => {
    const person = directory.get(assignee.person)
    if (!isAvailable(staff, assignee.person) || !helps(person)) return
    chosen.set(person, assignee)
    left = open()
  }

  for (const assignee of wishes.kept) if (!wishes.last.includes(assignee.person)) offer(assignee)
  for (const person of left > 0 ? inTurn(action, staff, wishes) : []) {
    if (left === 0) break
    const delegate = away.get(person.name)
    if (!delegate) offer({ person: person.name, standing_in_for: null })
    else if (helps(person) && !wishes.last.includes(delegate))
      offer({ person: delegate, standing_in_for: person.name })
  }
  // One vote may serve several demands, so a later choice can make an earlier one needless.
  for (const [person, assignee] of [...chosen]) {
    chosen.delete(person)
    if (open() > left) chosen.set(person, assignee)
  }
  return { assigned: [...chosen.values()], vacant: left > 0 }
}

/** Those whom an escalation let in come after the seat's own people. */
function inTurn(action: Action, { directory, turns }: Staff, { first, last }: Wishes): Person[] {
  const unescalated = { verdict: action.verdict, requester: action.requester }
  const rankOf = (person: Person): number => {
    if (last.includes(person.name)) return 3
    if (first.includes(person.name)) return 0
    return mayDecide(unescalated, person) ? 1 : 2
  }
  const unaware = action.drill && action.requester?.name
  return [...directory.values()]
    .filter((person) => mayDecide(action, person) && person.name !== unaware)
    .map((person) => ({ person, rank: rankOf(person), turn: turns.get(person.name) ?? 0 }))
    .sort((a, b) => a.rank - b.rank || a.turn - b.turn)
    .map(({ person }) => person)
}
