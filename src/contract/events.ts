import { z } from 'zod'
import { STATUSES } from './actions.ts'
import { timestamp } from './fields.ts'

/** Without `after` or `Last-Event-ID`, the stream starts now. `after=0` replays everything. */
export const eventQuerySchema = z.strictObject({ after: z.coerce.number().int().min(0).optional() })

/**
 * Sent as `id: SEQ`, `event: TYPE`, `data: JSON`. A stream opens with `event: ready`, whose id is the
 * cursor it starts from.
 */
export const eventSchema = z.object({
  seq: z.int(),
  at: timestamp,
  /** As in the audit log, such as `action.executed`. */
  type: z.string(),
  action_id: z.string(),
  agent: z.string(),
  tool: z.string(),
  run_id: z.string().nullable(),
  /** The action's status when the event was read, which may be later than the event. */
  status: z.enum(STATUSES),
})
export type ActionEvent = z.infer<typeof eventSchema>
