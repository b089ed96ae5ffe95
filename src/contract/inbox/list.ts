import { z } from 'zod'
import { identifier, pageQuery, STATUSES } from '../actions.ts'
import { timestamp } from '../fields.ts'
import { TOOL_KINDS } from '../verdict.ts'

/** Counting stops here, so that a long queue costs no more than a short one. */
export const COUNT_CAP = 100

/** An action without its arguments. `summary` holds an agent's text: pass it through `reveal`. */
export const rowSchema = z.object({
  action_id: z.string(),
  status: z.enum(STATUSES),
  tool: z.string(),
  kind: z.enum(TOOL_KINDS),
  agent: z.string(),
  run_id: z.string().nullable(),
  requester: z.object({ name: z.string(), verified: z.boolean() }).nullable(),
  /** Cut at 300 characters, ending in `…` if so. The card has it whole. */
  summary: z.string(),
  risks: z.array(z.string()),
  untrusted: z.boolean(),
  created_at: timestamp,
  expires_at: timestamp,
})
export type Row = z.infer<typeof rowSchema>

/** `GET /v1/inbox`: waiting actions, soonest expiry first. */
export const inboxQuerySchema = z.strictObject({
  /** `mine` is what the caller may decide; `all` is what they may see. */
  scope: z.enum(['mine', 'all']).default('mine'),
  tool: identifier.optional(),
  agent: identifier.optional(),
  ...pageQuery,
})
export type InboxQuery = z.infer<typeof inboxQuerySchema>

export const inboxRowSchema = rowSchema.extend({
  /** Enough to reject from the list. Approving takes the card. */
  digest: z.string(),
  /** Those whose yes counts so far. */
  approved_by: z.array(z.string()),
  approvals_missing: z.int(),
  voted: z.boolean(),
  can_decide: z.boolean(),
})
export type InboxRow = z.infer<typeof inboxRowSchema>

export const inboxPageSchema = z.object({
  actions: z.array(inboxRowSchema),
  next_cursor: z.string().nullable(),
  /** How many match the filters, up to `COUNT_CAP`. */
  count: z.int(),
  /** There are more than `count`. */
  count_capped: z.boolean(),
})
export type InboxPage = z.infer<typeof inboxPageSchema>

/** `POST /v1/inbox/reject`. Each action is rejected or refused on its own. There is no bulk approval. */
export const bulkRejectSchema = z.strictObject({
  actions: z
    .array(z.strictObject({ action_id: identifier, digest: identifier }))
    .min(1)
    .max(500),
  message: z.string().max(20_000).optional(),
})
export type BulkReject = z.infer<typeof bulkRejectSchema>

export const bulkResultSchema = z.object({
  rejected: z.array(z.string()),
  refused: z.array(z.object({ action_id: z.string(), code: z.string(), detail: z.string() })),
})
export type BulkResult = z.infer<typeof bulkResultSchema>
