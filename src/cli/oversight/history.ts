import { existsSync } from 'node:fs'
import { loadConfig } from '../../config/load.ts'
import type { Records } from '../../gateway/gateway.ts'
import { type ConfigOption, withRecords } from '../common.ts'

/** Opening would create an empty database, and a replay over that would pass whatever the policy. */
export function withHistory<Value>(
  options: ConfigOption,
  work: (records: Records) => Promise<Value>,
): Promise<Value> {
  const { database } = loadConfig(options.config).config
  if (!database.includes('://') && !existsSync(database)) {
    throw new Error(
      `There is no history: ${database} does not exist. Name the gateway's configuration with --config.`,
    )
  }
  return withRecords(options, work)
}
