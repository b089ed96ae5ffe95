import { z } from 'zod'
import { actionSchema, identifier, STATUSES } from './actions.ts'
import { anyJson, timestamp } from './fields.ts'

export const RUN_ENDINGS = ['completed', 'failed', 'cancelled'] as const

export const runUpdateSchema = z.strictObject({
  deadline: timestamp.optional(),
  on_behalf_of: identifier.optional(),
  user_request: z.string().optional(),
  state: anyJson.optional(),
  /** The agent has read untrusted content. This never clears. */
  untrusted: z.boolean().optional(),
  /** The agent has left the run for a worker, which hears `run.paused` unless a decision is still to come. */
  paused: z.boolean().optional(),
})
export type RunUpdate = z.infer<typeof runUpdateSchema>

/** Zero seconds gives the lease up. */
export const leaseRequestSchema = z.strictObject({ holder: identifier, seconds: z.number().min(0).max(3600) })
export type LeaseRequest = z.infer<typeof leaseRequestSchema>
export const leaseSchema = z.object({ granted: z.boolean() })

export const runEndSchema = z.strictObject({
  status: z.enum(RUN_ENDINGS).default('completed'),
  summary: z.string().max(20_000).optional(),
})
export type RunEnd = z.infer<typeof runEndSchema>

const amount = z.number().min(0).max(1e12)
export const stepSchema = z.strictObject({
  /** A step sent twice under one id counts once. */
  step_id: identifier.optional(),
  type: z.enum(['model', 'note']).default('model'),
  model: identifier.optional(),
  text: z.string().max(20_000).optional(),
  input_tokens: amount.int().optional(),
  output_tokens: amount.int().optional(),
  /** In US dollars. */
  cost: amount.optional(),
})
export type StepReport = z.infer<typeof stepSchema>

export const usageSchema = z.object({
  model_calls: z.int(),
  input_tokens: z.int(),
  output_tokens: z.int(),
  cost: z.number(),
})
export type Usage = z.infer<typeof usageSchema>

export const runSummarySchema = z.object({
  run_id: z.string(),
  agent: z.string(),
  status: z.enum(['running', 'approval_required', 'stopped', 'expired', ...RUN_ENDINGS]),
  requester: z.object({ name: z.string(), verified: z.boolean() }).nullable(),
  user_request: z.string().nullable(),
  untrusted: z.boolean(),
  usage: usageSchema,
  summary: z.string().nullable(),
  deadline: timestamp.nullable(),
  created_at: timestamp,
  ended_at: timestamp.nullable(),
})
export type RunSummary = z.infer<typeof runSummarySchema>

export const runSchema = runSummarySchema.extend({
  /** Shown to the run's agent alone. */
  state: anyJson,
  /** Oldest first: the latest 500. List by `run_id` for more. */
  actions: z.array(actionSchema),
  steps: z.array(stepSchema.extend({ at: timestamp })),
  /** Calls that were asked for and never took effect. */
  not_done: z.array(
    z.object({ action_id: z.string(), tool: z.string(), status: z.enum(STATUSES), summary: z.string() }),
  ),
})
export type RunView = z.infer<typeof runSchema>

/** Run ids are per agent, so a person names the agent too. */
export const runAgentQuerySchema = z.strictObject({ agent: identifier.optional() })
