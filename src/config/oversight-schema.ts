import { z } from 'zod'
import { contextSchema } from '../contract/actions.ts'
import { jsonObject } from '../contract/fields.ts'
import type { JsonObject } from '../contract/json.ts'
import { valueAt } from '../core/paths.ts'
import { name } from './values.ts'

const SHARE_HELP = 'Expected a share such as 5%'

/** `5%` becomes 0.05. */
const share = z
  .string(SHARE_HELP)
  .regex(/^(100|\d{1,2}(\.\d+)?) ?%$/, SHARE_HELP)
  .transform((text): number => Number.parseFloat(text) / 100)

export const secondReviewSchema = share

const templateFields = z.strictObject({
  name,
  tool: z.string(),
  arguments: jsonObject,
  context: contextSchema.optional(),
  /** Without them, those of the tool's latest real request. */
  agent: name.optional(),
  on_behalf_of: name.optional(),
  giveaway: z.string().regex(/\S/, 'Say what a careful reader would have seen'),
  /** An edit is a catch only if it changes this. */
  flaw_in: z
    .string()
    .regex(/^(context|arguments(\..+)?)$/, 'Expected context, or an argument such as arguments.amount')
    .default('arguments'),
})
const template = templateFields.refine(
  ({ flaw_in, ...request }) => valueAt(request as JsonObject, flaw_in) !== undefined,
  { path: ['flaw_in'], message: 'The template has nothing at this path' },
)
export type DrillTemplate = z.infer<typeof template>

export const oversightSettings = {
  /** For every tool that does not set its own. */
  second_review: share.optional(),
  drills: z
    .strictObject({
      /** Drills for each real request that waits. At 0%, they come only from `yesonce drill`. */
      rate: share.prefault('2%'),
      /** Names or patterns. */
      tools: z.array(z.string()).min(1).default(['*']),
      from_history: z.boolean().default(true),
      templates: z.array(template).default([]),
    })
    .optional(),
}
