import type { Seat } from '../contract/verdict.ts'
import type { Requester } from '../core/action.ts'
import type { Directory } from '../core/people.ts'
import { describeSeats, emptySeats, meetsDemands } from '../core/quorum.ts'
import type { Demand, Verdict } from '../core/verdict.ts'
import type { Voice } from './entry.ts'
import type { Facts } from './types.ts'

interface Parties {
  owner: string
  requester: Requester | null
  directory: Directory
  escalations: Facts['escalations']
}

/** Adds what the voices ask for to `verdict.demands`. Returns why nobody could give it, if so. */
export function addDemands(verdict: Verdict, voices: readonly Voice[], parties: Parties): string | undefined {
  const { owner, requester, directory, escalations } = parties
  const manager = requester ? directory.get(requester.name)?.manager : undefined
  const asked = new Set<string>()
  for (const { source, approvers, escalate, asks } of voices) {
    if (asked.has(asks)) continue
    asked.add(asks)
    const seats: Seat[] = approvers.length > 0 ? [] : [{ person: owner }]
    for (const approver of approvers) {
      if (!('manager_of' in approver)) seats.push(approver)
      else if (manager !== undefined) seats.push({ person: manager })
      else if (requester)
        return `This call needs the approval of ${requester.name}'s manager, and ${requester.name} has none.`
      else
        return "This call needs the approval of the requester's manager, and it names no requester. Give on_behalf_of."
    }
    // Escalations are recorded by source, and overlapping patterns can repeat one.
    const isTaken = verdict.demands.some((demand) => demand.source === source)
    const demand: Demand = { source: isTaken ? `${source}#${verdict.demands.length}` : source, seats }
    if (escalate) demand.escalate = escalate
    verdict.demands.push(demand)
  }

  const people = [...directory.values()]
  const ballot = { verdict, requester, escalations }
  if (meetsDemands(ballot, people)) return undefined
  const unmet = verdict.demands.find((demand) => emptySeats(ballot, demand, people).length > 0) as Demand
  const needs = `Nobody is left who could approve this call: it needs ${describeSeats(unmet.seats)}`
  return requester && emptySeats({ ...ballot, requester: null }, unmet, people).length === 0
    ? `${needs}, and ${requester.name} cannot approve their own request.`
    : `${needs}, and too few of them are active.`
}
