import { YesonceError } from '../../contract/errors.ts'
import type { Period } from '../../store/audit/entries.ts'

const DAY = 86_400_000

export interface Moments {
  since?: string | undefined
  until?: string | undefined
}

/** From dates or times that have passed the contract's schema. A date is a whole UTC day. */
export function periodOf({ since, until }: Moments): Period {
  const start = since === undefined ? undefined : Date.parse(since)
  const end = until === undefined ? undefined : Date.parse(until) + (until.includes('T') ? 0 : DAY)
  if (start !== undefined && end !== undefined && start >= end) {
    throw new YesonceError(
      'invalid_request',
      `The period is empty: since (${since}) is not before until (${until}).`,
    )
  }
  return { since: start, until: end }
}
