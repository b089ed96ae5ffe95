import { z } from 'zod'
import { identifier, pageQuery } from '../actions.ts'
import { timestamp } from '../fields.ts'
import { runSchema, runSummarySchema, stepSchema } from '../runs.ts'
import { DECISION_TYPES } from '../verdict.ts'
import { rowSchema } from './list.ts'

/** `GET /v1/runs`: newest first. */
export const runQuerySchema = z.strictObject({ agent: identifier.optional(), ...pageQuery })
export type RunQuery = z.infer<typeof runQuerySchema>

export const runPageSchema = z.object({
  runs: z.array(runSummarySchema),
  next_cursor: z.string().nullable(),
})
export type RunPage = z.infer<typeof runPageSchema>

const ofAction = { at: timestamp, action: rowSchema }

export const traceItemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step'), at: timestamp, step: stepSchema }),
  /** A call that waited for people. */
  z.object({
    type: z.literal('approval'),
    ...ofAction,
    decisions: z.array(
      z.object({
        type: z.enum(DECISION_TYPES),
        by: z.string(),
        at: timestamp,
        message: z.string().nullable(),
      }),
    ),
  }),
  /** A call that was made or denied. It directly follows its approval, if it had one. */
  z.object({
    type: z.literal('call'),
    ...ofAction,
    /** The result is on the card. */
    receipt: z
      .object({ receipt_id: z.string(), approved_by: z.array(z.string()), executed_at: timestamp })
      .nullable(),
  }),
])
export type TraceItem = z.infer<typeof traceItemSchema>

/** `GET /v1/runs/{id}/trace?agent=`: oldest first, with only the actions that the caller may see. */
export const traceSchema = z.object({
  run: runSummarySchema,
  items: z.array(traceItemSchema),
  not_done: runSchema.shape.not_done,
  can_stop: z.boolean(),
})
export type Trace = z.infer<typeof traceSchema>

/** `POST /v1/runs/{id}/stop?agent=` answers with the trace. Open actions end unsent; new ones are refused. */
export const stopSchema = z.strictObject({ reason: z.string().max(500).optional() })
