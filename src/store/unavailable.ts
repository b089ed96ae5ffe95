import { YesonceError } from '../contract/errors.ts'

export function unavailable(cause: unknown): YesonceError {
  const detail = 'The gateway cannot use its database. Try again shortly, with the same Idempotency-Key.'
  return new YesonceError('unavailable', detail, { cause })
}
