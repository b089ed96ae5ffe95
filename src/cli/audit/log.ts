import { randomUUID } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { type ExportQuery, moment } from '../../contract/audit.ts'
import { GATEWAY } from '../../core/people.ts'
import { stringify } from '../../core/raw-json.ts'
import { archiveLog } from '../../gateway/audit/archive.ts'
import { exportAs } from '../../gateway/audit/export.ts'
import { type Moments, periodOf } from '../../gateway/audit/period.ts'
import { drawSample, readRecord } from '../../gateway/audit/records.ts'
import { publicKey, restartLog, sealLog } from '../../gateway/audit/seal.ts'
import { type ConfigOption, print, withRecords } from '../common.ts'
import { counted } from './words.ts'

const LARGEST_SAMPLE = 10_000

function checkMoments(options: Moments): void {
  for (const name of ['since', 'until'] as const) {
    if (!moment.optional().safeParse(options[name]).success) {
      throw new Error(`--${name} takes a date such as 2027-03-31, or a time such as 2027-03-31T12:00:00Z.`)
    }
  }
}

export function printExport(options: ConfigOption & ExportQuery & { checkpoint?: string }): Promise<void> {
  checkMoments(options)
  const file = options.checkpoint
  if (file && options.format === 'csv')
    throw new Error('A checkpoint covers JSON Lines, not CSV. Leave one of the two out.')
  return withRecords(options, async (records) => {
    const sign = async (): Promise<number> => {
      const { size, note } = await sealLog(records)
      await writeFile(file as string, note)
      return size
    }
    await pipeline(exportAs(records.store, options, file ? sign : undefined), process.stdout, { end: false })
  })
}

export function printCheckpoint(options: ConfigOption): Promise<void> {
  return withRecords(options, async (records) => print((await sealLog(records)).note.trimEnd()))
}

export function printKey(options: ConfigOption): Promise<void> {
  return withRecords(options, async (records) => print(await publicKey(records)))
}

export function printSample(
  options: ConfigOption & Moments & { count: string; seed?: string },
): Promise<void> {
  checkMoments(options)
  const period = periodOf(options)
  const count = Number(options.count)
  if (!Number.isInteger(count) || count < 1 || count > LARGEST_SAMPLE) {
    throw new Error(`-n takes a whole number from 1 to ${LARGEST_SAMPLE}.`)
  }
  const seed = options.seed ?? randomUUID()
  return withRecords(options, async (records) => {
    const { ids, population } = await drawSample(records, period, count, seed)
    const signed = await sealLog(records)
    for (const id of ids) await print(stringify(await readRecord(records, id, signed)))
    console.error(
      `Drew ${ids.length} of ${counted(population, 'request')} with the seed ${JSON.stringify(seed)}.`,
    )
  })
}

export function archiveNow(options: ConfigOption): Promise<void> {
  return withRecords(options, async (records) => {
    const { folder, size } = await archiveLog(records)
    await print(`${folder} holds ${counted(size, 'entry', 'entries')} and their checkpoint.`)
  })
}

export function restart(options: ConfigOption & { reason: string }): Promise<void> {
  if (options.reason.trim() === '') throw new Error('--reason is empty. Say what happened, for the auditors.')
  return withRecords(options, async (records) => {
    await restartLog(records, GATEWAY, options.reason)
    const { origin, key } = await sealLog(records)
    console.error(`The log goes on as ${origin}. Give your auditors this key, and tell them why:`)
    await print(key.text)
  })
}
