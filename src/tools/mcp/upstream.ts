import { EventEmitter, once } from 'node:events'
import type { Logger } from 'pino'
import type { JsonObject } from '../../contract/json.ts'
import type { Scrub } from '../scrub.ts'
import type { Offer } from '../types.ts'
import type { Channel, ChannelListener } from './channel.ts'
import { listOffers, shakeHands } from './handshake.ts'
import { Rpc } from './rpc.ts'

const FIRST_BACKOFF = 250
const LONGEST_BACKOFF = 30_000
/** A server that stayed up this long starts again from the first backoff. */
const STEADY = 30_000
/** A server may announce a change every time that it is asked for its tools. */
const MOST_LISTINGS = 3

export interface UpstreamSettings {
  log: Logger
  scrub: Scrub
  /** Milliseconds between two readings of the tools. */
  refresh: number
}

/**
 * Keeps one server connected and its list of tools fresh, across crashes and reloads. Emits `change` when the
 * tools differ, and `settled` when an attempt to connect or to list them has ended either way.
 */
export class Upstream extends EventEmitter<{ change: []; settled: [] }> {
  settings: UpstreamSettings
  /** As last seen, also while the server is down. Undefined until it first answers. */
  offers: ReadonlyMap<string, Offer> | undefined
  capabilities: JsonObject = {}
  /** Why it cannot be used, if it cannot. */
  trouble: string | undefined = 'it is still starting'
  /** Undefined while the server is down, or has announced tools that are not read yet. */
  ready: Rpc | undefined
  /** Emits under an action's id. */
  readonly progress = new EventEmitter().setMaxListeners(0)

  readonly #openChannel: (listener: ChannelListener, logLine: (line: string) => void) => Channel
  #rpc: Rpc | undefined
  #timer: NodeJS.Timeout | undefined
  #backoff = FIRST_BACKOFF
  #connectedAt = 0
  #listing: 'no' | 'yes' | 'again' = 'no'
  #lastWords = ''

  constructor(
    openChannel: (listener: ChannelListener, logLine: (line: string) => void) => Channel,
    settings: UpstreamSettings,
  ) {
    super()
    this.setMaxListeners(0)
    this.#openChannel = openChannel
    this.settings = settings
    void this.#connect()
  }

  /** Waits for the attempt that is under way or next, for at most `patience` milliseconds. */
  async settled(patience: number): Promise<void> {
    if (this.ready) return
    // Unlike AbortSignal.timeout, this timer keeps a process alive that has nothing else to wait for yet.
    const limit = new AbortController()
    const timer = setTimeout(() => limit.abort(), patience)
    await once(this, 'settled', { signal: limit.signal }).catch(() => {})
    clearTimeout(timer)
  }

  async close(): Promise<void> {
    await this.#disconnect('the gateway has stopped using it')
  }

  async #connect(): Promise<void> {
    const logLine = (line: string): void => {
      this.#lastWords = this.settings.scrub(line).slice(0, 2000)
      this.settings.log.info({ line: this.#lastWords }, 'MCP server output')
    }
    this.#lastWords = ''
    this.#listing = 'yes'
    this.#connectedAt = Date.now()
    let rpc: Rpc | undefined
    try {
      rpc = new Rpc((listener) => this.#openChannel(listener, logLine), {
        closed: (cause) => this.#fail(rpc, cause),
        resumed: () => this.#relist(rpc),
        noise: logLine,
        notification: (method) => {
          if (method !== 'notifications/tools/list_changed' || rpc !== this.#rpc) return
          this.ready = undefined
          this.#relist(rpc)
        },
      })
      this.#rpc = rpc
      this.capabilities = await shakeHands(rpc, this.settings.scrub)
      if ((this.capabilities.tools as JsonObject | undefined)?.listChanged) rpc.listenForToolChanges()
      await this.#list(rpc)
    } catch (error) {
      this.#fail(rpc, (error as Error).message)
    }
  }

  #relist(rpc: Rpc | undefined): void {
    if (!rpc || rpc !== this.#rpc) return
    if (this.#listing !== 'no') this.#listing = 'again'
    else this.#list(rpc).catch((error: Error) => this.#fail(rpc, error.message))
  }

  async #list(rpc: Rpc, attempt = 1): Promise<void> {
    if (rpc !== this.#rpc) return
    clearTimeout(this.#timer)
    this.#listing = 'yes'
    const offers = this.capabilities.tools
      ? await listOffers(rpc, this.settings.scrub)
      : new Map<string, Offer>()
    if (rpc !== this.#rpc) return
    if ((this.#listing as string) === 'again' && attempt < MOST_LISTINGS) return this.#list(rpc, attempt + 1)
    this.#listing = 'no'
    this.#timer = setTimeout(() => this.#relist(rpc), this.settings.refresh).unref()
    if (this.trouble)
      this.settings.log.info({ tools: offers.size, revision: rpc.revision }, 'MCP server connected')
    this.trouble = undefined
    this.ready = rpc
    const known = this.offers
    if (known?.size !== offers.size || [...offers].some(([name, { pin }]) => known.get(name)?.pin !== pin)) {
      this.offers = offers
      this.emit('change')
    }
    this.emit('settled')
  }

  #fail(rpc: Rpc | undefined, cause: string): void {
    if (rpc !== this.#rpc) return
    if (this.ready && Date.now() - this.#connectedAt > STEADY) this.#backoff = FIRST_BACKOFF
    void this.#disconnect(this.settings.scrub(cause))
    const details = {
      cause: this.trouble,
      last_output: this.#lastWords || undefined,
      retry_in_ms: this.#backoff,
    }
    this.settings.log.warn(details, 'MCP server is down')
    this.#timer = setTimeout(() => this.#connect(), this.#backoff).unref()
    this.#backoff = Math.min(this.#backoff * 2, LONGEST_BACKOFF)
  }

  async #disconnect(trouble: string): Promise<void> {
    const rpc = this.#rpc
    clearTimeout(this.#timer)
    this.#rpc = undefined
    this.ready = undefined
    this.trouble = trouble
    this.emit('settled')
    await rpc?.close()
  }
}
