import type { Share } from '../core/action.ts'
import type { Tx } from './transaction.ts'

/** Sums are whole billionths: floating point would drift as calls enter and leave the window. */
const SCALE = 1_000_000_000n

/** A bucket's running total, of the shares made after `since`. None of them is older than `oldest`. */
interface Window {
  total: string
  since: number
  oldest: number | null
}

const keyOf = (bucket: string): string => `limit:${bucket}`

export function toUnits(amount: number): bigint {
  // Below 1e21 the shortest decimal form is what the agent wrote, where the double is only near it.
  const [whole = '0', fraction = ''] = (amount < 1e-6 ? amount.toFixed(9) : String(amount)).split('.')
  if (amount >= 1e21) return BigInt(amount) * SCALE
  return BigInt(whole) * SCALE + BigInt(Math.round(Number(`0.${fraction}0`) * 1e9))
}

export function fromUnits(units: bigint): number {
  const amount = Number(`${units / SCALE}.${String(units % SCALE).padStart(9, '0')}`)
  return Math.min(amount, Number.MAX_VALUE)
}

/** What the bucket would hold with `amount` added. Each share is read only as it leaves the window. */
export async function totalWith(tx: Tx, bucket: string, since: number, amount: number): Promise<number> {
  let window = await tx.getMark<Window>(keyOf(bucket))
  if (window && (since < window.since || (window.oldest !== null && since >= window.oldest))) {
    window = await slide(tx, bucket, window, since)
    tx.putMark(keyOf(bucket), window)
  }
  return fromUnits(BigInt(window?.total ?? 0) + toUnits(amount))
}

async function slide(tx: Tx, bucket: string, window: Window, since: number): Promise<Window> {
  const shares = (await tx.sql()).selectFrom('shares').where('bucket', '=', bucket)
  const crossed = await shares
    .select('amount')
    .where('at', '>', Math.min(since, window.since))
    .where('at', '<=', Math.max(since, window.since))
    .execute()
  const first = await shares.select('at').where('at', '>', since).orderBy('at').limit(1).executeTakeFirst()
  const moved = crossed.reduce((sum, { amount }) => sum + BigInt(amount), 0n)
  const total = BigInt(window.total) + (since < window.since ? moved : -moved)
  return { total: String(total), since, oldest: first?.at ?? null }
}

export function addShare(tx: Tx, actionId: string, share: Share): Promise<void> {
  return changeShare(tx, actionId, share, toUnits(share.amount), toUnits(share.amount))
}

export function removeShare(tx: Tx, actionId: string, share: Share): Promise<void> {
  return changeShare(tx, actionId, share, 0n, -toUnits(share.amount))
}

async function changeShare(
  tx: Tx,
  action_id: string,
  { bucket, at }: Share,
  units: bigint,
  change: bigint,
): Promise<void> {
  tx.shares.put(`${bucket} ${at} ${action_id}`, { bucket, at, action_id, amount: String(units) })
  const window = (await tx.getMark<Window>(keyOf(bucket))) ?? { total: '0', since: 0, oldest: null }
  if (at <= window.since) return
  const oldest = Math.min(window.oldest ?? at, at)
  tx.putMark(keyOf(bucket), { total: String(BigInt(window.total) + change), since: window.since, oldest })
}
