import { z } from 'zod'
import { jsonObject } from './fields.ts'
import { APPROVALS, TOOL_KINDS } from './verdict.ts'

/** `GET /v1/tools`: an agent gets those it is granted, a person all. */
export const toolSchema = z.object({
  name: z.string(),
  kind: z.enum(TOOL_KINDS),
  description: z.string(),
  input_schema: jsonObject,
  approval: z.enum(APPROVALS),
  reason: z.string(),
  risks: z.array(z.string()),
  owner: z.string().nullable(),
  review_by: z.string().nullable(),
  untrusted: z.boolean(),
})
export type ToolView = z.infer<typeof toolSchema>

export const toolListSchema = z.object({ tools: z.array(toolSchema) })

/** A call as it will leave the gateway, with secrets by name. */
export const outgoingSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('http'),
    method: z.string(),
    url: z.string(),
    headers: z.record(z.string(), z.string()),
    body: z.string().nullable(),
  }),
  z.object({
    kind: z.literal('process'),
    command: z.array(z.string()),
    cwd: z.string(),
    env: z.record(z.string(), z.string()),
    stdin: z.string(),
  }),
  z.object({ kind: z.literal('mcp'), server: z.string(), tool: z.string(), arguments: jsonObject }),
])
export type Outgoing = z.infer<typeof outgoingSchema>
