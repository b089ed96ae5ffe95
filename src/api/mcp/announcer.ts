import { YesonceError } from '../../contract/errors.ts'
import type { JsonObject } from '../../contract/json.ts'
import { sha256 } from '../../core/hash.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { catalogOf } from '../../gateway/mcp/catalog.ts'
import { onToolsChanged } from '../../gateway/mcp/services.ts'
import { authenticate } from '../../identity/authenticate.ts'
import type { Visit } from './visit.ts'

const KEEP_ALIVE = 15_000
const MOST_PER_AGENT = 1000

interface Stream {
  visit: Visit
  /** The notification's parameters. */
  params: JsonObject
  /** A hash of the tools as the client last heard of them. */
  catalog: string
  end(): void
}

/** Tells listening clients when their own list of tools has changed. */
export class Announcer {
  readonly #gateway: Gateway
  readonly #byAgent = new Map<string, Set<Stream>>()

  constructor(gateway: Gateway) {
    this.#gateway = gateway
    onToolsChanged(gateway, () => this.#announce())
    gateway.stopping.addEventListener('abort', () => {
      for (const streams of this.#byAgent.values()) for (const { end } of streams) end()
    })
  }

  /** Calls `opened` if there is room. Resolves when the client leaves, its token dies or the gateway stops. */
  listen(visit: Visit, params: JsonObject, opened: () => void): Promise<void> {
    const { caller, responder, request } = visit
    const streams = this.#byAgent.get(caller.name) ?? new Set()
    this.#byAgent.set(caller.name, streams)
    if (streams.size >= MOST_PER_AGENT) {
      throw new YesonceError(
        'too_many',
        `${caller.name} already has ${MOST_PER_AGENT} streams open. Close some.`,
      )
    }
    opened()
    return new Promise((resolve) => {
      const end = (): void => {
        clearInterval(timer)
        streams.delete(stream)
        resolve()
      }
      const stream = { visit, params, catalog: this.#hashOf(visit), end }
      const timer = setInterval(
        () => authenticate(this.#gateway, request).then(() => responder.keepAlive(), end),
        KEEP_ALIVE,
      )
      streams.add(stream)
      responder.raw.once('close', end)
      if (responder.isOver || !responder.raw.headersSent || this.#gateway.stopping.aborted) end()
    })
  }

  #hashOf({ caller, server }: Visit): string {
    return sha256(JSON.stringify(catalogOf(this.#gateway, caller.name, server)))
  }

  #announce(): void {
    for (const streams of this.#byAgent.values()) {
      const catalogs = new Map<string | undefined, string>()
      for (const stream of streams) {
        const { visit, params } = stream
        const catalog = catalogs.get(visit.server) ?? this.#hashOf(visit)
        catalogs.set(visit.server, catalog)
        if (catalog !== stream.catalog) visit.responder.notify('notifications/tools/list_changed', params)
        stream.catalog = catalog
      }
    }
  }
}
