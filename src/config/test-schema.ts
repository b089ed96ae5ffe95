import { z } from 'zod'
import { jsonObject, timestamp } from '../contract/fields.ts'
import { APPROVALS } from '../contract/verdict.ts'
import { name } from './values.ts'

export const policyTestSchema = z.strictObject({
  name: z.string().optional(),
  tool: z.string(),
  arguments: jsonObject.default({}),
  /** Without it, the first agent that is granted the tool. */
  agent: name.optional(),
  on_behalf_of: name.optional(),
  /** The agent's token is pinned to `on_behalf_of`. */
  verified: z.boolean().default(false),
  run_id: z.string().optional(),
  untrusted: z.boolean().default(false),
  now: timestamp.optional(),
  /** What earlier calls have added to each limit, by its name. */
  spent: z.record(name, z.number().min(0)).default({}),
  expect: z.enum([...APPROVALS, 'invalid']),
  /** Every rule and limit that applies, by name, in any order. */
  because: z.array(name).optional(),
})
export type PolicyTest = z.infer<typeof policyTestSchema>
