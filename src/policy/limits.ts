import { canonical, sha256 } from '../core/hash.ts'
import type { Scope } from './cel.ts'
import type { CompiledLimit, Voice } from './entry.ts'
import type { Facts, LimitProbe } from './types.ts'

export function probeLimit(entryKey: string, compiled: CompiledLimit, scope: Scope): LimitProbe {
  return {
    name: compiled.key,
    bucket: bucketOf(entryKey, compiled, scope),
    amount: amountOf(compiled, scope),
    per: compiled.limit.per,
  }
}

function bucketOf(entryKey: string, { limit, by }: CompiledLimit, scope: Scope): string | null {
  try {
    return sha256(JSON.stringify([entryKey, limit.name, by ? textOf(by(scope)) : null])).slice(0, 22)
  } catch {
    return null
  }
}

/** 42 and "42" are one bucket, in a list too, so that changing a type opens no fresh allowance. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return JSON.stringify(value.map(textOf))
  return typeof value === 'object' ? canonical(value) : String(value)
}

function amountOf({ sum }: CompiledLimit, scope: Scope): number | null {
  if (!sum) return 1
  try {
    const value = sum(scope)
    const amount = typeof value === 'bigint' ? Number(value) : value
    return typeof amount === 'number' && amount >= 0 && Number.isFinite(amount) ? amount : null
  } catch {
    return null
  }
}

/** What the limit says about the total, if it is over. */
export function hearLimit(compiled: CompiledLimit, totals: Facts['limitTotals']): Voice | undefined {
  if (!Object.hasOwn(totals, compiled.key)) return undefined
  const total = totals[compiled.key]
  if (typeof total !== 'number' || Number.isNaN(total)) return compiled.failed
  const { max } = compiled.limit
  // Sums of decimals pick up noise in their last bits: 0.1 + 0.2 is not over 0.3.
  const isOver = total > max && (Number.isInteger(total) || Number(total.toPrecision(14)) > max)
  return isOver ? compiled.exceeded : undefined
}
