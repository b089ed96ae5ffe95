import { z } from 'zod'
import { auditSettings } from './audit-schema.ts'
import { identitySettings } from './identity-schema.ts'
import { mcpSettings } from './mcp-schema.ts'
import { notifySettings, personNotifySettings } from './notify-schema.ts'
import { oversightSettings } from './oversight-schema.ts'
import { toolSchema } from './tool-schema.ts'
import { name } from './values.ts'

const MIB = 1024 * 1024

const person = z.strictObject({
  email: z.email().optional(),
  roles: z.array(name).default([]),
  manager: name.optional(),
  ...personNotifySettings,
})

const agent = z.strictObject({
  owner: name,
  tools: z.array(z.string()),
  requester: z.enum(['optional', 'required']).default('optional'),
})

const secret = z.strictObject({
  env: z.string().optional(),
  file: z.string().optional(),
  origins: z.array(z.string()).default([]),
})

export const configSchema = z.strictObject({
  listen: z.string().default('127.0.0.1:7400'),
  /** Where people reach the gateway. */
  public_url: z.url().optional(),
  database: z.string().default('data/yesonce.db'),
  people: z.record(name, person).default({}),
  agents: z.record(name, agent).default({}),
  secrets: z.record(name, secret).default({}),
  tools: z.record(z.string(), toolSchema).default({}),
  limits: z
    .strictObject({
      request_bytes: z.int().positive().default(MIB),
      nesting: z.int().positive().max(512).default(64),
      waiting_per_agent: z.int().positive().default(1000),
      result_bytes: z
        .int()
        .positive()
        .default(8 * MIB),
    })
    .prefault({}),
  ...mcpSettings,
  ...auditSettings,
  ...identitySettings,
  ...notifySettings,
  ...oversightSettings,
})
export type Config = z.infer<typeof configSchema>

/** A configuration that passed every check. */
export interface LoadedConfig {
  /** With `database`, if it is a file, as an absolute path. */
  config: Config
  file: string
  /** Relative paths start here. */
  folder: string
  listen: { host: string; port: number }
  /** `public_url`, or else `http://localhost:PORT`; no trailing slash. */
  publicUrl: string
  policyVersion: string
  /** JSON text of the people, agents, servers and tools, without credentials. */
  policyDocument: string
}

/** Each secret's value and the origins it may be sent to, by name. */
export type Secrets = ReadonlyMap<string, { value: string; origins: readonly string[] }>
