import { parseConfig } from '../../config/load.ts'
import type { Reviewer } from '../../contract/oversight.ts'
import { compilePolicy } from '../../policy/policy.ts'
import { Tally } from '../measures/tally.ts'
import type { Temperament } from './reviewer.ts'
import { configurationOf, type Scenario } from './scenario.ts'
import { simulate } from './simulate.ts'

export interface Conditions {
  temperament: Temperament
  badShare: number
  drillRate?: number
  days?: number
}

export interface Trial {
  reviewer: Reviewer
  /** How many decisions they had made when the first warning about their reading was raised. */
  flaggedAfter: number | undefined
}

/** A simulated month of one reviewer who shares a queue with a careful colleague, through the report's own tally. */
export function trial(seed: number, { temperament, badShare, drillRate = 0, days = 30 }: Conditions): Trial {
  const name = 'simulated-subject'
  const scenario: Scenario = {
    seed,
    days,
    until: Date.parse('2027-01-01'),
    requestsPerDay: 40,
    lookupsPerDay: 0,
    badShare,
    drillRate,
    secondReviewRate: 0,
    reviewers: [
      { name, temperament, desk: 'refund' },
      { name: 'simulated-colleague', temperament: 'careful', desk: 'refund' },
    ],
  }
  const loaded = parseConfig(JSON.stringify(configurationOf(scenario)), 'simulation.yaml')
  const tally = new Tally()
  const times: number[] = []
  for (const lives of simulate(scenario, { loaded, policy: compilePolicy(loaded) })) {
    for (const { action, events } of lives) {
      const notes = events.map(({ facts = {}, ...event }) => ({ ...event, facts: JSON.stringify(facts) }))
      tally.add({ action, notes })
      times.push(...action.decisions.filter(({ by }) => by === name).map(({ at }) => at))
    }
  }
  const reviewer = tally.finish().reviewers.find((one) => one.name === name) as Reviewer
  const first = Math.min(...reviewer.warnings.map(({ first_at }) => Date.parse(first_at)))
  return {
    reviewer,
    flaggedAfter: Number.isFinite(first) ? times.filter((at) => at <= first).length : undefined,
  }
}
