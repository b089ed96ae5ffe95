import { z } from 'zod'
import { duration, name, stringMap } from './values.ts'

const patterns = z.array(z.string()).default([])

const grant = z.strictObject({
  resources: patterns,
  prompts: patterns,
  /** Others can write what is read, so a read marks its run as untrusted. */
  untrusted: z.boolean().default(false),
})

const server = z.strictObject({
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  cwd: z.string().optional(),
  env: stringMap.default({}),
  url: z.url({ protocol: /^https?$/ }).optional(),
  headers: stringMap.default({}),
  /** By agent: the resource URIs and prompt names that it may read, as patterns. Nothing else passes. */
  grants: z.record(name, grant).optional(),
})
export type ServerEntry = z.infer<typeof server>

export const mcpSettings = {
  servers: z.record(name, server).default({}),
  mcp: z
    .strictObject({
      /** How long a gated call is held before the model is told to wait. */
      hold: duration.prefault('45s'),
      /** How often each server is asked for its tools, since not every server announces a change. */
      refresh: duration.pipe(z.number().min(100).max(86_400_000, 'Expected at most 1d')).prefault('1m'),
      /** Host names that MCP clients use, besides localhost and those of `listen` and `public_url`. */
      hosts: patterns,
    })
    .prefault({}),
}
