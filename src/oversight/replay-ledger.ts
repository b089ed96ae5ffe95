import type { Action } from '../core/action.ts'
import type { Call, ToolPolicy } from '../policy/types.ts'
import { fromUnits, toUnits } from '../store/limits.ts'
import { Agenda } from './agenda.ts'

interface Change {
  at: number
  bucket: string
  units: bigint
}

/** The limits' totals as they would have stood. It holds only what is still within a limit's window. */
export class Ledger {
  readonly #totals = new Map<string, bigint>()
  readonly #changes = new Agenda<Change>()

  /** Calls must come in order of time. */
  totalsWith(rules: ToolPolicy, call: Call): NonNullable<Action['limit_totals']> {
    for (let due = this.#changes.takeDue(call.now); due; due = this.#changes.takeDue(call.now)) {
      const total = (this.#totals.get(due.bucket) ?? 0n) + due.units
      if (total === 0n) this.#totals.delete(due.bucket)
      else this.#totals.set(due.bucket, total)
    }
    const totals: NonNullable<Action['limit_totals']> = {}
    for (const { name, bucket, amount } of rules.probeLimits(call)) {
      const isSound = bucket !== null && amount !== null
      totals[name] = isSound ? fromUnits((this.#totals.get(bucket) ?? 0n) + toUnits(amount)) : null
    }
    return totals
  }

  /** Counts the call from its time until it leaves each window, or until `until` if that is sooner. */
  count(rules: ToolPolicy, call: Call, until = Number.POSITIVE_INFINITY): void {
    for (const { bucket, amount, per } of rules.probeLimits(call)) {
      if (bucket === null || amount === null) continue
      const units = toUnits(amount)
      this.#changes.add({ at: call.now, bucket, units })
      this.#changes.add({ at: Math.min(call.now + per, until), bucket, units: -units })
    }
  }
}
