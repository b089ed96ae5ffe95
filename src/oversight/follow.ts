import { GATEWAY } from '../core/people.ts'
import { followLog } from '../gateway/background.ts'
import type { Records } from '../gateway/gateway.ts'
import type { EntryHeader } from '../store/entries.ts'
import { readMark } from '../store/marks.ts'
import type { Tx } from '../store/transaction.ts'

/** Follows the log from the moment that a feature is turned on, and reads nothing while it is off. */
export class Follower {
  readonly #records: Records
  readonly #name: string
  #isOn: boolean | undefined

  constructor(records: Records, name: string) {
    this.#records = records
    this.#name = name
  }

  /** The change is an entry, since the policy's version does not cover it. */
  async turn(isOn: boolean): Promise<void> {
    if (isOn === this.#isOn) return
    const { store } = this.#records
    const cursor = `cursor:${this.#name}`
    if (isOn !== ((await readMark(store.db, cursor)) !== undefined)) {
      await store.write(async (tx) => {
        if (isOn === ((await tx.getMark(cursor)) !== undefined)) return
        tx.putMark(cursor, isOn ? tx.seq : undefined)
        tx.log({ type: `${this.#name}.turned_${isOn ? 'on' : 'off'}`, actor: GATEWAY })
      })
    }
    this.#isOn = isOn
  }

  /** True if there may be more. */
  async follow(handle: (tx: Tx, entries: EntryHeader[]) => Promise<void>): Promise<boolean> {
    if (!this.#isOn) return false
    const { store } = this.#records
    // Another node may have turned it off, and a missing cursor would mean the whole log.
    return (
      (await readMark(store.db, `cursor:${this.#name}`)) !== undefined &&
      followLog(this.#records, this.#name, handle)
    )
  }
}
