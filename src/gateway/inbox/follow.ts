import type { EntryHeader } from '../../store/entries.ts'
import { endingSizes } from '../../store/inbox/entries.ts'
import { readMark } from '../../store/marks.ts'
import type { Tx } from '../../store/transaction.ts'
import { followLog } from '../background.ts'
import type { Gateway } from '../gateway.ts'

const MOST_ENTRIES = 500
const MOST_BYTES = 1_000_000

/** `followLog` for a `handle` that reads the actions which ended. Every write waits for it, so large ones go singly. */
export async function followEndings(
  gateway: Gateway,
  name: string,
  handle: (tx: Tx, entries: EntryHeader[]) => Promise<void>,
): Promise<boolean> {
  const { db } = gateway.store
  const cursor = (await readMark<number>(db, `cursor:${name}`)) ?? 0
  let total = 0
  const last = (await endingSizes(db, cursor, cursor + MOST_ENTRIES)).find(({ bytes }) => {
    total += bytes
    return total > MOST_BYTES
  })
  return followLog(gateway, name, handle, last ? last.seq - cursor : MOST_ENTRIES)
}
