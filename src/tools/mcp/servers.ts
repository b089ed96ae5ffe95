import type { Logger } from 'pino'
import type { Config } from '../../config/schema.ts'
import type { ToolContext } from '../context.ts'
import type { McpServer, Tool } from '../types.ts'
import type { UnderWay } from '../under-way.ts'
import { type Lease, lease, release } from './leases.ts'
import { ServerTools } from './server-tools.ts'

/** How long the gateway waits for a new server before it goes on without it. */
const STARTUP = 10_000

export interface Servers {
  byName: ReadonlyMap<string, McpServer>
  get(name: string): Tool | undefined
  list(): Tool[]
  onChange(listener: () => void): void
  close(): Promise<void>
}

interface Options {
  log: Logger
  underWay: UnderWay
  previous: ReadonlyMap<string, McpServer> | undefined
  startup: number | undefined
}

const leases = new WeakMap<McpServer, Lease>()

export async function openServers(config: Config, context: ToolContext, options: Options): Promise<Servers> {
  const byName = new Map<string, ServerTools>()
  const starting: Promise<void>[] = []
  for (const [name, entry] of Object.entries(config.servers)) {
    const settings = {
      log: options.log.child({ server: name }),
      scrub: context.scrub,
      refresh: config.mcp.refresh,
    }
    const before = options.previous?.get(name)
    const held = lease(entry, context, settings, before && leases.get(before))
    const server = new ServerTools(name, held.upstream, config, context, options.underWay)
    leases.set(server, held)
    byName.set(name, server)
    if (held.holders === 1) starting.push(held.upstream.settled(options.startup ?? STARTUP))
  }
  await Promise.all(starting)

  const servers = [...byName.values()]
  const listeners: (() => void)[] = []
  const changed = (): void => {
    for (const listener of listeners) listener()
  }
  for (const { upstream } of servers) upstream.on('change', changed)

  return {
    byName,
    get(name) {
      const split = name.indexOf('__')
      const server = split < 0 ? undefined : byName.get(name.slice(0, split))
      const offer = server?.offers?.get(name.slice(split + 2))
      return offer && server?.toolOf(offer)
    },
    list: () =>
      servers.flatMap((server) => [...(server.offers?.values() ?? [])].map((offer) => server.toolOf(offer))),
    onChange: (listener) => void listeners.push(listener),
    async close() {
      for (const { upstream } of servers) upstream.off('change', changed)
      await Promise.all(servers.splice(0).map((server) => release(leases.get(server) as Lease)))
    },
  }
}
