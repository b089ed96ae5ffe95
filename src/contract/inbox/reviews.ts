import { z } from 'zod'
import { pageQuery } from '../actions.ts'
import { timestamp } from '../fields.ts'
import { rowSchema } from './list.ts'

/** `GET /v1/review-queue`: unknown outcomes first, then `after_call` actions; oldest first in each. */
export const queueQuerySchema = z.strictObject({
  /** `open` awaits someone; `flagged` lists what reviewers flagged, newest first. */
  state: z.enum(['open', 'flagged']).default('open'),
  ...pageQuery,
})
export type QueueQuery = z.infer<typeof queueQuerySchema>

/** `POST /v1/actions/{id}/review`, once per `after_call` action. A flag needs a message. */
export const reviewRequestSchema = z.strictObject({
  outcome: z.enum(['fine', 'flag']),
  message: z.string().max(20_000).optional(),
})
export type ReviewRequest = z.infer<typeof reviewRequestSchema>

export const reviewSchema = z.object({
  outcome: z.enum(['fine', 'flag']),
  by: z.string(),
  at: timestamp,
  message: z.string().nullable(),
})
export type Review = z.infer<typeof reviewSchema>

export const queueRowSchema = rowSchema.extend({
  /** `settle` is done with `POST /v1/actions/{id}/settle`. */
  needs: z.enum(['settle', 'review']),
  can_act: z.boolean(),
  review: reviewSchema.nullable(),
})
export type QueueRow = z.infer<typeof queueRowSchema>

export const queuePageSchema = z.object({
  actions: z.array(queueRowSchema),
  next_cursor: z.string().nullable(),
  count: z.int(),
  count_capped: z.boolean(),
})
export type QueuePage = z.infer<typeof queuePageSchema>
