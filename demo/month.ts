import { readFileSync, writeFileSync } from 'node:fs'
import { parseDocument } from 'yaml'
import { loadSimulation } from '../src/oversight/simulation/load.ts'
import { configurationOf, type Scenario } from '../src/oversight/simulation/scenario.ts'

/** The month that the Oversight page shows, and the two before it that the monthly review's advice rests on. */
export function demoScenario(until: number): Scenario {
  return {
    seed: 1,
    days: 100,
    until,
    requestsPerDay: 16,
    lookupsPerDay: 40,
    badShare: 0.08,
    drillRate: 0.04,
    secondReviewRate: 0.1,
    reviewers: [
      { name: 'simulated-ada', temperament: 'careful', desk: 'refund' },
      { name: 'simulated-ben', temperament: 'careful', desk: 'refund' },
      { name: 'simulated-cy', temperament: 'tiring', desk: 'credit' },
      { name: 'simulated-dee', temperament: 'stamper', desk: 'credit' },
      { name: 'simulated-eli', temperament: 'careful', desk: 'email' },
    ],
  }
}

/** Adds a simulated team to the configuration, and its history to the empty database. */
export async function loadMonth(file: string, scenario = demoScenario(Date.now())): Promise<void> {
  const document = parseDocument(readFileSync(file, 'utf8'))
  for (const [section, entries] of Object.entries(configurationOf(scenario)))
    for (const [name, entry] of Object.entries(entries)) document.setIn([section, name], entry)
  document.set('drills', { rate: '0%' })
  writeFileSync(file, document.toString())
  await loadSimulation(file, scenario)
}
