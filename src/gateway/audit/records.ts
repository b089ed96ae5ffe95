import { hash } from 'node:crypto'
import { VerificationError } from '../../audit/checkpoint.ts'
import { recordOf } from '../../audit/record.ts'
import type { RecordView } from '../../contract/audit.ts'
import { YesonceError } from '../../contract/errors.ts'
import { entriesOfAction, type Period } from '../../store/audit/entries.ts'
import { storedTree } from '../../store/audit/seal.ts'
import type { Records } from '../gateway.ts'
import { linesOf, requestsIn } from './export.ts'
import { type Signed, sealLog } from './seal.ts'

/** Write it with `stringify`. `signed` is used if it covers the action's entries. */
export async function readRecord(records: Records, actionId: string, signed?: Signed): Promise<RecordView> {
  const { store } = records
  await store.sync()
  const action = await store.getAction(actionId)
  if (!action) throw new YesonceError('not_found', `There is no action ${JSON.stringify(actionId)}.`)
  const entries = await entriesOfAction(store.db, actionId)
  const { size, note } =
    signed && entries.every(({ seq }) => seq <= signed.size) ? signed : await sealLog(records)
  const lines = await linesOf(store, entries)
  const tree = storedTree(store.db)
  const proved = []
  for (const [index, { seq }] of entries.entries()) {
    const proof = await tree.proof(seq - 1, size)
    proved.push({ line: lines[index] as string, proof: proof.map((sibling) => sibling.toString('base64')) })
  }
  try {
    return recordOf(proved, note, action.status).record
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error
    throw new YesonceError('unavailable', `The database was tampered with. ${error.message}`)
  }
}

export interface Sample {
  /** How many requests there were to draw from. */
  population: number
  ids: string[]
}

/** The `count` requests whose SHA-256 of `SEED:ID` is smallest, so that an auditor can repeat the draw on an export. */
export async function drawSample(
  { store }: Records,
  period: Period,
  count: number,
  seed: string,
): Promise<Sample> {
  let population = 0
  let drawn: string[] = []
  for await (const ids of requestsIn(store, period)) {
    population += ids.length
    drawn.push(...ids.map((id) => `${hash('sha256', `${seed}:${id}`)} ${id}`))
    if (drawn.length > 2 * count) drawn = drawn.sort().slice(0, count)
  }
  const ranked = drawn.sort().slice(0, count)
  return { population, ids: ranked.map((item) => item.slice(item.indexOf(' ') + 1)) }
}
