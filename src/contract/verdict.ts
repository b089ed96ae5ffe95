import { z } from 'zod'

/** Loosest first. */
export const APPROVALS = ['none', 'after_call', 'before_call', 'deny'] as const
export type Approval = (typeof APPROVALS)[number]

export const DECISION_TYPES = ['approve', 'edit', 'reject', 'respond'] as const
export type DecisionType = (typeof DECISION_TYPES)[number]

export const TOOL_KINDS = ['http', 'proxy', 'process', 'mcp', 'caller', 'ask'] as const
export type ToolKind = (typeof TOOL_KINDS)[number]

export const reasonSchema = z.object({
  kind: z.enum([
    'tool',
    'rule',
    'rule_error',
    'limit',
    'grant',
    'destination',
    'unpinned',
    'unknown_outcome',
    'edited',
    'switch',
    'no_approver',
  ]),
  /** The tool entry, rule, limit or switch that spoke. */
  name: z.string(),
  approval: z.enum(APPROVALS),
  /** One sentence for the reviewer and the model. */
  text: z.string(),
})
export type Reason = z.infer<typeof reasonSchema>

export const seatSchema = z.union([
  z.object({ role: z.string(), count: z.int() }),
  z.object({ person: z.string() }),
])
/** Places that different people must fill. */
export type Seat = z.infer<typeof seatSchema>
