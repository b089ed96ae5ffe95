import { z } from 'zod'
import { duration, name, stringMap } from './values.ts'

const server = z.strictObject({
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  cwd: z.string().optional(),
  env: stringMap.default({}),
  url: z.url().optional(),
  headers: stringMap.default({}),
})

export const mcpSettings = {
  servers: z.record(name, server).default({}),
  mcp: z.strictObject({ hold: duration.prefault('45s') }).prefault({}),
}
