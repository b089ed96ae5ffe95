import { z } from 'zod'
import { auditSettings } from './audit-schema.ts'
import { identitySettings } from './identity-schema.ts'
import { mcpSettings } from './mcp-schema.ts'
import { notifySettings, personNotifySettings } from './notify-schema.ts'
import { oversightSettings } from './oversight-schema.ts'
import type { Source } from './source.ts'
import { policyTestSchema } from './test-schema.ts'
import { toolSchema } from './tool-schema.ts'
import { name, origin } from './values.ts'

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

const secretName = z.string().regex(/^\w+(-\w+)*$/, 'Expected a name of letters, digits, _ and inner -')
const secret = z
  .strictObject({
    env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "Expected a variable's name, such as BILLING_KEY, without $")
      .optional(),
    file: z.string().min(1).optional(),
    origins: z.array(origin).default([]),
  })
  .refine(({ env, file }) => (env === undefined) !== (file === undefined), 'Give either env or file')

const LISTEN_HELP = 'Expected a host and a port, such as 127.0.0.1:7400 or "[::1]:7400"'
const listen = z
  .string(LISTEN_HELP)
  .regex(/^(\[[\da-fA-F:.]+\]|[\w.-]+):\d{1,5}$/, LISTEN_HELP)
  .refine((text) => !(Number(text.split(':').at(-1)) > 65_535), 'A port is 65535 at most')

export const configSchema = z.strictObject({
  listen: listen.default('127.0.0.1:7400'),
  /** Where people reach the gateway. */
  public_url: z
    .url({ protocol: /^https?$/, error: 'Expected a URL such as https://approvals.example.com' })
    .optional(),
  database: z.string().min(1).default('data/yesonce.db'),
  people: z.record(name, person).default({}),
  agents: z.record(name, agent).default({}),
  secrets: z.record(secretName, secret).default({}),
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
  /** Calls and the verdicts that `yesonce check` expects for them. */
  tests: z.array(policyTestSchema).default([]),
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
  /** Turns problems that are found later into messages with file and line. */
  source: Source
}

/** Each secret's value and the origins it may be sent to, by name. */
export type Secrets = ReadonlyMap<string, { value: string; origins: readonly string[] }>
