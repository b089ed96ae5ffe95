import { loadConfig } from './config/load.ts'
import type { Records } from './gateway/gateway.ts'
import { openStore } from './store/store.ts'

/** The composition root of the commands that work on the database alone. */
export async function openRecords(file: string): Promise<Records> {
  const loaded = loadConfig(file)
  return { loaded, store: await openStore(loaded.config.database) }
}
