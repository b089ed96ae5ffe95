import type { Logger } from 'pino'
import { isPattern, matcherOf, reachesServer } from '../config/entries.ts'
import type { LoadedConfig, Secrets } from '../config/schema.ts'
import { configuredTool } from './configured-tool.ts'
import type { ToolContext } from './context.ts'
import { openServers } from './mcp/servers.ts'
import { scrubberOf } from './scrub.ts'
import type { Tool, Toolbox } from './types.ts'
import { UnderWay } from './under-way.ts'

export interface ToolboxOptions {
  log: Logger
  /** The toolbox that this one replaces. Its unchanged MCP servers carry over. */
  previous?: Toolbox | undefined
  /** How long to wait for new servers, in milliseconds. One that takes longer joins when it is ready. */
  startup?: number | undefined
}

export async function openToolbox(
  { config, folder }: Pick<LoadedConfig, 'config' | 'folder'>,
  secrets: Secrets,
  { log, previous, startup }: ToolboxOptions,
): Promise<Toolbox> {
  const context: ToolContext = {
    folder,
    secrets,
    scrub: scrubberOf(secrets),
    resultBytes: config.limits.result_bytes,
  }
  const underWay = new UnderWay()
  const exact = new Map<string, Tool>()
  const patterns: { matches: (name: string) => boolean; tool: Tool }[] = []
  for (const [name, entry] of Object.entries(config.tools)) {
    const tool = configuredTool(name, entry, context)
    if (tool && !isPattern(name)) exact.set(name, underWay.watch(tool))
    else if (tool && entry.caller) patterns.push({ matches: matcherOf(name), tool })
  }
  const servers = await openServers(config, context, { log, underWay, previous: previous?.servers, startup })

  function byPattern(name: string): Tool | undefined {
    // A server's tool never falls to the caller, not even while the server is down.
    if (reachesServer(config, name)) return undefined
    const tool = patterns.find(({ matches }) => matches(name))?.tool
    return tool && { ...tool, name }
  }

  return {
    get: (name) => exact.get(name) ?? servers.get(name) ?? byPattern(name),
    list: () => [...exact.values(), ...servers.list()],
    servers: servers.byName,
    onChange: servers.onChange,
    async close() {
      await underWay.finished()
      await servers.close()
    },
  }
}
