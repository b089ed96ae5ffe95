import { GATEWAY } from '../../core/people.ts'
import { loadPolicy } from '../../policy/load.ts'
import { addIncident, INCIDENT } from '../../store/oversight/history.ts'
import { savePolicy } from '../../store/policies.ts'
import { openStore } from '../../store/store.ts'
import { DAY } from '../period.ts'
import { SIMULATION } from '../report.ts'
import type { Scenario } from './scenario.ts'
import { simulate } from './simulate.ts'

/**
 * Writes a scenario's history into the database of `file`, which must hold `configurationOf(scenario)`. The log's
 * first entry says that it is simulated, for good; a log that has any entry is refused.
 */
export async function loadSimulation(file: string, scenario: Scenario): Promise<void> {
  const setup = loadPolicy(file)
  const { config, policyVersion, policyDocument } = setup.loaded
  const { seed, days, until } = scenario
  const store = await openStore(config.database, () => until - (days + 1) * DAY)
  try {
    let seq = await store.write(async (tx) => {
      if (tx.seq > 0) throw new Error('This database is in use. A simulation loads only into an empty one.')
      tx.log({ type: 'simulation.loaded', actor: GATEWAY, facts: { seed, days } })
      tx.putSetting(SIMULATION, { seed, days })
      await savePolicy(await tx.sql(), policyVersion, policyDocument, tx.now)
      return tx.seq
    })
    for (const lives of simulate(scenario, setup)) {
      seq = await store.write(async (tx) => {
        if (tx.seq !== seq)
          throw new Error('Something else writes to this database. The simulation stops here.')
        for (const { action } of lives) tx.putAction(action, undefined)
        for (const { at, ...event } of lives.flatMap(({ events }) => events).sort((a, b) => a.at - b.at)) {
          // A whole day is one commit, so the transaction's clock is moved for each entry.
          Object.assign(tx, { now: at })
          tx.log({ ...event, facts: { ...event.facts, simulated: true } })
          if (event.type === INCIDENT) await addIncident(await tx.sql(), event.action_id as string)
        }
        return tx.seq
      })
    }
  } finally {
    await store.close()
  }
}
