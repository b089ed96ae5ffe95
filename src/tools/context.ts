import type { Secrets } from '../config/schema.ts'
import { fillSecrets } from '../config/secrets.ts'
import type { Scrub } from './scrub.ts'
import type { Tool } from './types.ts'

/** What every kind of tool needs from the configuration. */
export interface ToolContext {
  /** Relative paths start here. */
  folder: string
  secrets: Secrets
  scrub: Scrub
  resultBytes: number
}

/** The part of a tool that depends on its kind. Its `inputSchema` applies if the entry has no `input`. */
export type Mechanics = Omit<Tool, 'name' | 'definition' | 'description'>

export function withSecrets(values: Record<string, string>, secrets: Secrets): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([key, text]) => [key, fillSecrets(text, secrets)]))
}
