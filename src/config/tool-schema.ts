import { z } from 'zod'
import { anyJson, jsonObject } from '../contract/fields.ts'
import { APPROVALS, DECISION_TYPES } from '../contract/verdict.ts'
import { secondReviewSchema } from './oversight-schema.ts'
import { duration, name, origin, positiveDuration, stringMap } from './values.ts'

const approval = z.enum(APPROVALS)
const approver = z.union([
  z.strictObject({ role: name, count: z.int().min(1).max(20).default(1) }),
  z.strictObject({ person: name }),
  z.strictObject({ manager_of: z.literal('requester') }),
])
const escalationStep = z.strictObject({
  after: duration,
  to: z.union([
    z.strictObject({ role: name }),
    z.strictObject({ person: name }),
    z.strictObject({ manager_of: z.enum(['approver', 'requester']) }),
  ]),
})

/** What a tool, a rule and a limit can each say. */
const gate = {
  approvers: z.union([approver, z.array(approver).min(1)]).optional(),
  expires_in: positiveDuration.optional(),
  escalate: z.array(escalationStep).optional(),
  require: z.literal('passkey').optional(),
  owner: name.optional(),
  review_by: z.iso.date().optional(),
}

const rule = z.strictObject({ name, when: z.string(), approval, reason: z.string().optional(), ...gate })

const limit = z.strictObject({
  name,
  sum: z.string().optional(),
  max: z.number().min(0),
  per: positiveDuration,
  by: z.string().optional(),
  then: z.enum(['after_call', 'before_call', 'deny']),
  reason: z.string().optional(),
  ...gate,
})

const http = z.strictObject({
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']),
  url: z.string(),
  headers: stringMap.default({}),
  /** Query parameters as templates, for a method whose other arguments go in the body. */
  query: stringMap.optional(),
  body: anyJson.optional(),
  encoding: z.enum(['json', 'form']).default('json'),
  auth: z.strictObject({ username: z.string(), password: z.string().default('') }).optional(),
})

export const toolSchema = z.strictObject({
  http: http.optional(),
  proxy: z.strictObject({ origins: z.array(origin).min(1), secrets: z.array(name).default([]) }).optional(),
  process: z
    .strictObject({
      command: z.array(z.string()).min(1),
      cwd: z.string().optional(),
      env: stringMap.default({}),
    })
    .optional(),
  caller: z.literal(true).optional(),
  ask: z.literal(true).optional(),
  description: z.string().optional(),
  input: jsonObject.optional(),
  timeout: positiveDuration.optional(),
  idempotent: z.boolean().optional(),
  untrusted: z.boolean().default(false),
  redact: z.array(z.string()).default([]),
  summary: z.string().optional(),
  if_approved: z.string().optional(),
  if_denied: z.string().optional(),
  risks: z.array(z.enum(['irreversible', 'money', 'visible', 'access', 'egress'])).default([]),
  /** Dotted paths that the card compares with earlier calls. */
  watch: z
    .strictObject({
      amount: z.string().optional(),
      by: z.string().optional(),
      recipient: z.string().optional(),
      account: z.string().optional(),
    })
    .optional(),
  /** Templates over `args` and `result`, such as `{result.body.id}`. */
  undo: z.strictObject({ tool: z.string(), arguments: jsonObject }).optional(),
  second_review: secondReviewSchema.optional(),
  approval,
  reason: z.string().regex(/\S/, 'Say why the tool has this approval'),
  decisions: z.array(z.enum(DECISION_TYPES)).min(1).optional(),
  self_approval: z.boolean().optional(),
  rules: z.array(rule).default([]),
  limits: z.array(limit).default([]),
  ...gate,
})
export type ToolEntry = z.infer<typeof toolSchema>
export type Rule = z.infer<typeof rule>
export type Limit = z.infer<typeof limit>
export type Approver = z.infer<typeof approver>
export type Gate = Pick<ToolEntry, keyof typeof gate>
