import type { Action } from './types.ts'

export type ErrorCode =
  | 'invalid_request'
  | 'unauthorized'
  | 'forbidden'
  | 'approval_required'
  | 'passkey_required'
  | 'not_found'
  | 'unknown_tool'
  | 'not_pending'
  | 'digest_mismatch'
  | 'run_ended'
  | 'flags_unacknowledged'
  | 'too_large'
  | 'invalid_arguments'
  | 'decision_not_allowed'
  | 'idempotency_mismatch'
  | 'too_many'
  | 'internal'
  | 'unavailable'
  // The rest arise in the client.
  | 'misconfigured'
  | 'unreachable'
  | 'bad_response'
  | 'not_executed'

export class YesonceError extends Error {
  override readonly name: string = 'YesonceError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** No answer came. The request may have arrived: send it again under `idempotencyKey` to find out. */
export class UnreachableError extends YesonceError {
  override readonly name = 'UnreachableError'
  readonly idempotencyKey: string | undefined

  constructor(url: string, cause: unknown, idempotencyKey?: string) {
    const root = cause instanceof Error && cause.cause ? cause.cause : cause
    super('unreachable', `The approval gateway at ${url} did not answer (${messageOf(root)}).`, { cause })
    this.idempotencyKey = idempotencyKey
  }
}

/** A guarded function has no value to give: its action was rejected, expired, denied or the like. */
export class NotExecutedError extends YesonceError {
  override readonly name = 'NotExecutedError'
  readonly action: Action

  constructor(action: Action) {
    super('not_executed', action.message)
    this.action = action
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is YesonceError {
  return error instanceof YesonceError && codes.includes(error.code)
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}
