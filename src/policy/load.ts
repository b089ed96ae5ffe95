import { loadConfig } from '../config/load.ts'
import type { LoadedConfig } from '../config/schema.ts'
import { compilePolicy } from './policy.ts'
import type { Policy } from './types.ts'

/** The one way in for `check` and `serve`, so that a file that passes the first loads in the second. */
export function loadPolicy(file: string): { loaded: LoadedConfig; policy: Policy } {
  const loaded = loadConfig(file)
  return { loaded, policy: compilePolicy(loaded) }
}
