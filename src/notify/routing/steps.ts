import type { Action, Escalation } from '../../core/action.ts'
import type { Directory, Person } from '../../core/people.ts'
import { type Ballot, belongsTo, emptySeats, mayDecide, voters } from '../../core/quorum.ts'
import type { Demand, EscalationStep, Group } from '../../core/verdict.ts'

export interface PendingStep {
  demand: Demand
  index: number
  at: number
  to: EscalationStep['to']
}

export interface Passing {
  escalation?: Escalation | undefined
  watchers?: string[] | undefined
}

/** The steps that have not fired, of the demands that are not met, soonest first. */
export function pendingSteps(action: Action, directory: Directory): PendingStep[] {
  const hasFired = ({ source }: Demand, index: number): boolean =>
    (action.escalations ?? []).some((fired) => fired.source === source && fired.step === index)
  return action.verdict.demands
    .filter((demand) => demand.escalate && emptySeats(action, demand, voters(action, directory)).length > 0)
    .flatMap((demand) =>
      (demand.escalate ?? []).map(({ after, to }, index) => ({
        demand,
        index,
        at: action.created_at + after,
        to,
      })),
    )
    .filter(({ demand, index }) => !hasFired(demand, index))
    .sort((a, b) => a.at - b.at)
}

function narrowed(action: Action, demand: Demand): Ballot {
  return { ...action, verdict: { ...action.verdict, demands: [demand] } }
}

/**
 * Whom a step has been waiting for: the assigned people, or with none of them everyone eligible, and those
 * whom earlier steps named. So a second `manager_of: approver` climbs one level more.
 */
export function approversAt(
  { demand }: PendingStep,
  action: Action,
  directory: Directory,
  assigned: readonly string[],
): string[] {
  const voted = voters(action, directory)
  const ballot = narrowed(action, demand)
  const eligible = [...directory.values()]
    .filter((person) => mayDecide(ballot, person) && !voted.includes(person))
    .map(({ name }) => name)
  const asked = eligible.filter((name) => assigned.includes(name))
  const named = (action.escalations ?? [])
    .filter(({ source }) => source === demand.source)
    .flatMap(({ to }) => to.flatMap((group) => ('person' in group ? [group.person] : [])))
  return [...(asked.length > 0 ? asked : eligible), ...named]
}

export function escalationOf(
  { demand, index, to }: PendingStep,
  action: Action,
  directory: Directory,
  approvers: readonly string[],
): Escalation {
  const step = { source: demand.source, step: index }
  if (!('manager_of' in to)) return { ...step, to: [to] }
  const reports = to.manager_of === 'approver' ? approvers : action.requester ? [action.requester.name] : []
  const managers = new Set(reports.flatMap((name) => directory.get(name)?.manager ?? []))
  return { ...step, to: [...managers].map((person) => ({ person })) }
}

/** Those in the escalation's groups who can decide once it has fired, and have not yet. */
export function admittedBy(escalation: Escalation, action: Action, directory: Directory): Person[] {
  const widened = { ...action, escalations: [...(action.escalations ?? []), escalation] }
  const voted = voters(action, directory)
  return [...directory.values()].filter(
    (person) =>
      escalation.to.some((group) => belongsTo(person, group)) &&
      mayDecide(widened, person) &&
      !voted.includes(person),
  )
}

/** The next step of this person's demands that reaches someone else; or else their manager, without a vote. */
export function passingUp(action: Action, directory: Directory, person: Person): Passing | undefined {
  const escalation = pendingSteps(action, directory)
    .filter(({ demand }) => mayDecide(narrowed(action, demand), person))
    .map((step) => escalationOf(step, action, directory, [person.name]))
    .find((step) => admittedBy(step, action, directory).some((other) => other !== person))
  if (escalation) return { escalation }
  const manager = person.manager === undefined ? undefined : directory.get(person.manager)
  return manager && !manager.suspended ? { watchers: [manager.name] } : undefined
}

export function describeGroup(group: Group): string {
  return 'person' in group ? group.person : `role ${group.role}`
}
