import { pino } from 'pino'
import type { LoadedConfig, Secrets } from '../../config/schema.ts'
import type { JsonObject } from '../../contract/json.ts'
import { openToolbox } from '../../tools/toolbox.ts'

/** A server's tools as it describes them (name, description, inputSchema, annotations), or why it gave none. */
export type Inspection = { tools: JsonObject[] } | { trouble: string }

/** Long enough for a server that `npx` must download first. */
const PATIENCE = 65_000

/** Starts each configured server, lists its tools and stops it. It needs no database, and calls and pins nothing. */
export async function inspectServers(
  { config, folder }: Pick<LoadedConfig, 'config' | 'folder'>,
  secrets: Secrets,
): Promise<Map<string, Inspection>> {
  const options = { log: pino({ enabled: false }), startup: PATIENCE }
  const toolbox = await openToolbox({ config: { ...config, tools: {} }, folder }, secrets, options)
  const inspections = new Map<string, Inspection>()
  for (const { name, offers, trouble = '' } of toolbox.servers.values()) {
    inspections.set(
      name,
      offers ? { tools: Array.from(offers.values(), ({ descriptor }) => descriptor) } : { trouble },
    )
  }
  await toolbox.close()
  return inspections
}
