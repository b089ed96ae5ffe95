import { readFile } from 'node:fs/promises'
import {
  type Checkpoint,
  openCheckpoint,
  parseVerifierKey,
  VerificationError,
  type VerifierKey,
} from '../../audit/checkpoint.ts'
import { PasskeyVerifier } from '../../audit/passkeys.ts'
import { verifyRecord } from '../../audit/record.ts'
import { LogVerifier } from '../../audit/verify.ts'
import { print } from '../common.ts'
import { readLines } from './lines.ts'
import { counted } from './words.ts'

const PROGRESS_INTERVAL = 2000

interface Options {
  key: string
  checkpoint?: string
  older?: string[]
}

/** One kind of evidence. `finish` returns the lines of the verdict. */
interface Check {
  add(line: string): Promise<void> | void
  finish(): string[]
}

/** Needs neither a configuration nor a database. */
export async function verify(source: string, options: Options): Promise<void> {
  const key = await readWith(options.key, parseVerifierKey)
  let check: Check | undefined
  let read = 0
  let nextProgress = performance.now() + PROGRESS_INTERVAL
  for await (const lines of readLines(source)) {
    for (const line of lines) {
      // A record is one line as it was served, or many once a viewer has indented it.
      check ??=
        line === '{' || line.startsWith('{"action_id":')
          ? checkRecords(key, options)
          : await checkLog(key, options)
      await check.add(line)
    }
    read += lines.length
    if (performance.now() < nextProgress) continue
    console.error(`Checked ${counted(read, 'line')} so far`)
    nextProgress = performance.now() + PROGRESS_INTERVAL
  }
  for (const line of (check ?? (await checkLog(key, options))).finish()) await print(line)
}

async function readWith<Value>(file: string, parse: (text: string) => Value): Promise<Value> {
  const text = await readFile(file, 'utf8')
  return naming(file, () => parse(text))
}

function naming<Value>(what: string, work: () => Value): Value {
  try {
    return work()
  } catch (error) {
    throw error instanceof VerificationError ? new VerificationError(`${what}: ${error.message}`) : error
  }
}

async function checkLog(key: VerifierKey, options: Options): Promise<Check> {
  if (options.checkpoint === undefined) {
    throw new Error(
      'An export is checked against a checkpoint. Add --checkpoint FILE, from `yesonce audit checkpoint`.',
    )
  }
  const open = (file: string): Promise<Checkpoint> => readWith(file, (text) => openCheckpoint(text, key))
  const older = await Promise.all((options.older ?? []).map(open))
  const verifier = new LogVerifier(await open(options.checkpoint), older)
  const passkeys = new PasskeyVerifier()
  return {
    add(line) {
      const entry = verifier.add(line)
      return entry && passkeys.add(entry)
    },
    finish() {
      const { covered, uncovered, erased, restarts } = verifier.finish()
      return [
        `Verified ${counted(covered, 'entry', 'entries')} of ${key.name}.`,
        ...older.map(
          ({ size }) => `The log only grew since its checkpoint at ${counted(size, 'entry', 'entries')}.`,
        ),
        passkeys.signatures > 0 && `Checked ${counted(passkeys.signatures, 'passkey signature')}.`,
        erased > 0 && `Content erased, as the log records: ${counted(erased, 'entry', 'entries')}.`,
        ...restarts.map(
          (seq) =>
            `Warning: entry ${seq} restarts the log. Checkpoints from before it vouch for nothing here.`,
        ),
        uncovered > 0 &&
          `Not covered by the checkpoint, and so not verified: the last ${counted(uncovered, 'entry', 'entries')}.`,
      ].filter((line) => line !== false)
    },
  }
}

function checkRecords(key: VerifierKey, options: Options): Check {
  if (options.checkpoint !== undefined || options.older) {
    throw new Error('Records carry their own checkpoint. Leave out --checkpoint and --older.')
  }
  let records = 0
  let entries = 0
  let indented = ''
  return {
    add(line) {
      const isWhole = indented === '' ? line !== '{' : line === '}'
      indented += line
      if (!isWhole) return
      entries += naming(`Record ${++records}`, () => verifyRecord(indented, key)).length
      indented = ''
    },
    finish() {
      if (indented !== '') throw new VerificationError(`Record ${records + 1} was cut short.`)
      return [
        `Verified ${counted(records, 'record')} with ${counted(entries, 'entry', 'entries')} of ${key.name}.`,
      ]
    },
  }
}
