import { z } from 'zod'
import { anyJson, jsonObject, timestamp } from './fields.ts'
import { APPROVALS, DECISION_TYPES, reasonSchema, seatSchema, TOOL_KINDS } from './verdict.ts'

export const OPEN_STATUSES = ['pending_approval', 'approved', 'executing'] as const
export const STATUSES = [
  ...OPEN_STATUSES,
  'executed',
  'failed',
  'outcome_unknown',
  'rejected',
  'answered',
  'expired',
  'cancelled',
  'denied',
] as const
export type Status = (typeof STATUSES)[number]

export function isOpen(status: Status): boolean {
  return status === 'pending_approval' || status === 'approved' || status === 'executing'
}

export const identifier = z
  .string()
  .regex(/^\P{Cc}{1,200}$/u, 'Expected 1 to 200 characters, with no control characters')
/** A URL cannot name these two, so nobody could open or stop such a run. */
const runId = identifier.regex(/^(?!\.\.?$)/, 'Expected a run id other than . and ..')
const words = z.string().max(20_000)

export const contextSchema = z.strictObject({
  goal: z.string().optional(),
  user_request: z.string().optional(),
  evidence: z
    .array(z.strictObject({ source: z.string(), text: z.string(), untrusted: z.boolean().optional() }))
    .optional(),
})
export type Context = z.infer<typeof contextSchema>

export const proposalSchema = z.strictObject({
  tool: identifier,
  arguments: jsonObject,
  run_id: runId.optional(),
  on_behalf_of: identifier.optional(),
  context: contextSchema.optional(),
})
export type Proposal = z.infer<typeof proposalSchema>

export const decisionRequestSchema = z.strictObject({
  type: z.enum(DECISION_TYPES),
  digest: identifier,
  arguments: jsonObject.optional(),
  message: words.optional(),
  /** The ids of the card's flags that the reviewer has seen. */
  acknowledged: z.array(z.string()).optional(),
  /** A WebAuthn assertion over the digest, where the policy requires a passkey. */
  passkey: jsonObject.optional(),
})
export type DecisionRequest = z.infer<typeof decisionRequestSchema>

const knownOutcome = z.enum(['executed', 'failed'])
export const cancelSchema = z.strictObject({ message: words.optional() })
export const claimSchema = z.strictObject({ arguments: jsonObject })
export const resultSchema = z.strictObject({ status: knownOutcome, result: anyJson.optional() })
export const settleSchema = z.strictObject({ status: knownOutcome, message: words.min(1) })

export const waitQuerySchema = z.strictObject({
  wait: z.coerce.number().min(0).max(60).optional(),
})

export const pageQuery = {
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: identifier.optional(),
}

export const actionQuerySchema = z.strictObject({
  status: z.enum(STATUSES).optional(),
  tool: identifier.optional(),
  agent: identifier.optional(),
  /** Actions that this person may decide, or decided. */
  approver: identifier.optional(),
  run_id: identifier.optional(),
  since: z.union([timestamp, z.iso.date()]).optional(),
  until: z.union([timestamp, z.iso.date()]).optional(),
  /** `expiry` lists waiting actions only, soonest first. */
  order: z.enum(['newest', 'expiry']).default('newest'),
  ...pageQuery,
})
export type ActionQuery = z.infer<typeof actionQuerySchema>

export const actionSchema = z.object({
  action_id: z.string(),
  status: z.enum(STATUSES),
  tool: z.string(),
  kind: z.enum(TOOL_KINDS),
  arguments: jsonObject,
  /** What the agent proposed, if a person edited it. */
  original_arguments: jsonObject.optional(),
  digest: z.string(),
  agent: z.string(),
  run_id: z.string().nullable(),
  requester: z.object({ name: z.string(), verified: z.boolean() }).nullable(),
  /** The tool's configured summary, filled in. */
  summary: z.string(),
  /** For the model: what happened and what to do next. */
  message: z.string(),
  approval: z.enum(APPROVALS),
  reasons: z.array(reasonSchema),
  /** Each list of seats must be filled; one vote may serve several lists. */
  approvers: z.array(z.array(seatSchema)),
  allowed_decisions: z.array(z.enum(DECISION_TYPES)),
  requires_passkey: z.boolean(),
  policy_version: z.string(),
  created_at: timestamp,
  expires_at: timestamp,
  decisions: z.array(
    z.object({ type: z.enum(DECISION_TYPES), by: z.string(), at: timestamp, message: z.string().nullable() }),
  ),
  receipt: z
    .object({
      receipt_id: z.string(),
      approved_by: z.array(z.string()),
      executed_at: timestamp,
      result: anyJson,
      /** The result passed the size limit and was cut. */
      truncated: z.literal(true).optional(),
    })
    .nullable(),
  /** Shown only once a drill has been decided. */
  drill: z.object({ flaw: z.string(), giveaway: z.string(), caught: z.boolean() }).optional(),
  erased: z.literal(true).optional(),
})
export type ActionView = z.infer<typeof actionSchema>

export const actionPageSchema = z.object({
  actions: z.array(actionSchema),
  next_cursor: z.string().nullable(),
})
export type ActionPage = z.infer<typeof actionPageSchema>
