import type { Notice } from '../../store/notify/tables.ts'

const GIVE_UP_AFTER = 3 * 86_400_000
const LONGEST = 3_600_000
const EARLY_LONGEST = 30_000

/**
 * When to try again after a failure, or null to give up. Gaps double from a second, but stay under a tenth of
 * the notice's age: a request may have only minutes to live.
 */
export function nextAttempt(
  { attempts, created_at }: Pick<Notice, 'attempts' | 'created_at'>,
  now: number,
  retryAfter = 0,
): number | null {
  const age = now - created_at
  if (age > GIVE_UP_AFTER) return null
  const gap = Math.min(1000 * 2 ** attempts, Math.max(EARLY_LONGEST, age / 10), LONGEST)
  return now + Math.round(Math.max(gap, retryAfter))
}
