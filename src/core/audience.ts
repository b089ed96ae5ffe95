import type { Outline } from './action.ts'
import { type Caller, type Person, seesEverything } from './people.ts'
import type { Group } from './verdict.ts'

function labelOf(group: Group): string {
  return 'person' in group ? `person:${group.person}` : `role:${group.role}`
}

export function labelsOf(person: Pick<Person, 'name' | 'roles'>): string[] {
  return [labelOf({ person: person.name }), ...person.roles.map((role) => labelOf({ role }))]
}

/** Labels of those who may decide, settle or review the action, decided it, or requested it. */
export function audienceOf(action: Outline): Set<string> {
  const labels = new Set<string>()
  for (const { seats } of action.verdict.demands) for (const seat of seats) labels.add(labelOf(seat))
  for (const { to } of action.escalations ?? []) for (const group of to) labels.add(labelOf(group))
  for (const group of action.stewards ?? []) labels.add(labelOf(group))
  for (const person of action.watchers ?? []) {
    if (!action.drill || person !== action.requester?.name) labels.add(labelOf({ person }))
  }
  for (const { by } of action.decisions) labels.add(labelOf({ person: by }))
  // A drill's requester never asked for it.
  if (action.requester && !action.drill) labels.add(labelOf({ person: action.requester.name }))
  return labels
}

export function canSee(caller: Caller, action: Outline): boolean {
  if (caller.kind === 'agent') {
    const forSomeoneElse = caller.pinnedTo !== undefined && caller.pinnedTo !== action.requester?.name
    return caller.name === action.agent && !action.drill && !forSomeoneElse
  }
  if (caller.name === action.blind) return false
  if (seesEverything(caller)) return true
  const audience = audienceOf(action)
  return labelsOf(caller).some((label) => audience.has(label))
}
