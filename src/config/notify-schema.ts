import { z } from 'zod'
import { duration } from './values.ts'

export const personNotifySettings = {}

export const notifySettings = {
  routing: z
    .strictObject({
      max_per_sitting: z.int().positive().optional(),
      /** A pause this long between two approvals starts a new sitting. */
      sitting_break: duration.prefault('30m'),
    })
    .prefault({}),
}
