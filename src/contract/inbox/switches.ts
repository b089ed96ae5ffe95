import { z } from 'zod'
import { identifier } from '../actions.ts'
import { timestamp } from '../fields.ts'

export const SWITCH_KINDS = ['pause_all', 'pause_agent', 'pause_tool', 'approve_each', 'suspend'] as const
export type SwitchKind = (typeof SWITCH_KINDS)[number]

export const switchSchema = z.object({
  kind: z.enum(SWITCH_KINDS),
  /** The agent, tool or person; `*` for `pause_all`. */
  target: z.string(),
  by: z.string(),
  at: timestamp,
  reason: z.string().nullable(),
})
export type SwitchView = z.infer<typeof switchSchema>

/** `POST /v1/switches` sets or lifts one, and answers as `GET` does. Doing so twice changes nothing. */
export const switchRequestSchema = z.strictObject({
  kind: z.enum(SWITCH_KINDS),
  target: identifier.default('*'),
  on: z.boolean(),
  reason: z.string().max(500).optional(),
})
export type SwitchRequest = z.infer<typeof switchRequestSchema>

/** `GET /v1/switches`: those that are on, and what the caller may do. */
export const switchBoardSchema = z.object({
  switches: z.array(switchSchema.extend({ can_lift: z.boolean() })),
  /** For each kind, the targets that the caller may switch on. */
  can_set: z.record(z.enum(SWITCH_KINDS), z.array(z.string())),
  agents: z.array(z.object({ name: z.string(), owner: z.string() })),
  people: z.array(z.object({ name: z.string(), roles: z.array(z.string()) })),
})
export type SwitchBoard = z.infer<typeof switchBoardSchema>
