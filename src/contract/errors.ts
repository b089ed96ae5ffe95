import { z } from 'zod'

export const HTTP_STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  approval_required: 403,
  passkey_required: 403,
  not_found: 404,
  unknown_tool: 404,
  not_pending: 409,
  digest_mismatch: 409,
  run_ended: 409,
  flags_unacknowledged: 409,
  too_large: 413,
  invalid_arguments: 422,
  decision_not_allowed: 422,
  idempotency_mismatch: 422,
  too_many: 429,
  internal: 500,
  unavailable: 503,
} as const

export type ErrorCode = keyof typeof HTTP_STATUS

/** An RFC 9457 problem. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(HTTP_STATUS) as ErrorCode[]),
  detail: z.string(),
})
export type Problem = z.infer<typeof problemSchema>

/** A refusal that the caller may read. The message says how to fix it and holds no secret. */
export class YesonceError extends Error {
  readonly code: ErrorCode

  constructor(code: ErrorCode, detail: string, options?: ErrorOptions) {
    super(detail, options)
    this.name = 'YesonceError'
    this.code = code
  }
}
