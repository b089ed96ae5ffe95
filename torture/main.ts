import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { faultsFor, requireAllRunning } from './faults.ts'
import { type Member, startFleet } from './fleet.ts'
import { finalActions, verifiedDispatches, violationsOf } from './judge.ts'
import { seeded } from './random.ts'
import { startUpstream } from './upstream.ts'
import { playOrder, type Workload } from './workload.ts'

const CLIENTS = 32

const { values: options } = parseArgs({
  options: {
    /** On each database. */
    actions: { type: 'string', default: '50000' },
    faults: { type: 'string', default: '150' },
    seed: { type: 'string', default: String(Date.now()) },
    database: { type: 'string', multiple: true, default: ['sqlite', 'postgres'] },
  },
})

function tally(names: string[]): string {
  return [...new Set(names)]
    .map((name) => `${name} ${names.filter((other) => other === name).length}`)
    .join(', ')
}

async function torture(kind: string): Promise<boolean> {
  const [actions, faultCount] = [Number(options.actions), Number(options.faults)]
  const random = seeded(`${options.seed} ${kind}`)
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-torture-'))
  const workload: Workload = { orders: new Map(), surprises: [] }
  const { orders } = workload
  const upstream = await startUpstream(
    seeded(`${options.seed} upstream`),
    (order) => orders.get(order)?.yeses ?? [],
  )
  const fleet = await startFleet(kind, folder, upstream.origin)
  const started = Date.now()

  const faults = Object.entries(faultsFor(fleet, upstream))
  const suffered: string[] = []
  const inflict = async (): Promise<void> => {
    while (suffered.length < faultCount) {
      const due =
        orders.size + Math.max(CLIENTS, (actions - orders.size) / (faultCount - suffered.length + 1))
      while (orders.size < due) await sleep(5)
      requireAllRunning(fleet)
      // Each kind comes once before chance takes over, so that a short run meets them all.
      const [name, fault] = faults[suffered.length] ?? random.pick(faults)
      await fault(random.pick(fleet.members))
      suffered.push(name)
    }
  }
  const work = async (_: unknown, client: number): Promise<void> => {
    const choices = seeded(`${options.seed} ${kind} ${client}`)
    while (orders.size < actions || suffered.length < faultCount) await playOrder(fleet, workload, choices)
  }
  await Promise.all([inflict(), ...Array.from({ length: CLIENTS }, work)])

  const final = await finalActions(fleet, random)
  requireAllRunning(fleet)
  const dispatched = await verifiedDispatches((fleet.members[0] as Member).config, folder)
  const violations = [...workload.surprises, ...violationsOf(orders, final, upstream.journal, dispatched)]
  await fleet.stop()
  upstream.stop()

  console.log(
    `${kind}, ${fleet.members.length} node(s), seed ${options.seed}, ${Math.round((Date.now() - started) / 1000)} s`,
  )
  console.log(`  ${final.length} actions: ${tally(final.map(({ status }) => status))}`)
  console.log(`  ${suffered.length} faults: ${tally(suffered)}`)
  console.log(
    `  ${upstream.journal.length} calls in the upstream's journal; the log verifies; ${violations.length} violations`,
  )
  for (const violation of violations.slice(0, 10)) console.log(`    ${violation}`)
  if (violations.length > 0) console.log(`  The nodes' logs and the export are in ${folder}`)
  else rmSync(folder, { recursive: true })
  return violations.length === 0
}

for (const kind of options.database) if (!(await torture(kind))) process.exitCode = 1
