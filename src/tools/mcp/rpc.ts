import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import { RPC_ERROR, routingHeaders, STATELESS_REVISION } from '../../contract/mcp.ts'
import { membersOf, onOneLine, parseObject } from '../../core/json-text.ts'
import type { Breakage, Channel, ChannelListener } from './channel.ts'
import { ENVELOPE } from './stateless.ts'

/** `json` is the server's own text, so that numbers keep every digit. */
export type Reply = { kind: 'result' | 'error'; json: string; value: JsonObject } | Breakage

export interface RequestOptions {
  /** Milliseconds. */
  timeout: number
  headers?: Record<string, string> | undefined
  onProgress?: ((params: JsonObject) => void) | undefined
}

export interface RpcListener extends Pick<ChannelListener, 'closed' | 'resumed'> {
  notification(method: string, params: JsonObject): void
  /** A line that is no JSON-RPC. */
  noise(text: string): void
}

interface Pending extends Pick<RequestOptions, 'onProgress'> {
  isCall: boolean
  reply: Promise<Reply>
  resolve(reply: Reply): void
  timer: NodeJS.Timeout
}

/**
 * JSON-RPC with one server. The SDK's client is not used here: it rounds long numbers, can send a call again,
 * and throws alike whether or not the call had left.
 */
export class Rpc {
  /** Undefined until it is agreed. */
  revision: string | undefined
  readonly #channel: Channel
  readonly #listener: RpcListener
  readonly #pending = new Map<number, Pending>()
  #lastId = 0

  constructor(openChannel: (listener: ChannelListener) => Channel, listener: RpcListener) {
    this.#listener = listener
    this.#channel = openChannel({
      message: (json) => this.#receive(json),
      broke: (id, breakage) => this.#settle(id, breakage),
      closed: listener.closed,
      resumed: listener.resumed,
    })
  }

  request(
    method: string,
    params: JsonObject,
    { timeout, headers, onProgress }: RequestOptions,
  ): Promise<Reply> {
    const id = ++this.#lastId
    const message = this.#frame(id, method, params, onProgress && { progressToken: id })
    if (headers) Object.assign(message.headers, headers)
    let resolve: Pending['resolve'] = () => {}
    const reply = new Promise<Reply>((settle) => {
      resolve = settle
    })
    const timer = setTimeout(() => this.#giveUp(id, `it did not answer within ${timeout} ms`), timeout)
    this.#pending.set(id, { reply, resolve, timer, onProgress, isCall: method === 'tools/call' })
    this.#channel.request({ id, ...message })
    return reply
  }

  notify(method: string, params?: JsonObject): Promise<void> {
    return this.#channel.notify({
      json: JSON.stringify({ jsonrpc: '2.0', method, params }),
      headers: this.#headers(),
    })
  }

  listenForToolChanges(): void {
    const filter = { notifications: { toolsListChanged: true } }
    this.#channel.listen(
      this.revision === STATELESS_REVISION
        ? this.#frame(++this.#lastId, 'subscriptions/listen', filter)
        : { headers: this.#headers() },
    )
  }

  /** Calls under way get their answers first: one call's trouble must not cost the others their outcomes. */
  async close(): Promise<void> {
    const calls = [...this.#pending.values()].filter(({ isCall }) => isCall)
    await Promise.all(calls.map(({ reply }) => reply))
    await this.#channel.close()
  }

  #headers(): Record<string, string> {
    return this.revision ? { 'mcp-protocol-version': this.revision } : {}
  }

  #frame(
    id: number,
    method: string,
    params: JsonObject,
    meta?: JsonObject,
  ): { json: string; headers: Record<string, string> } {
    const isStateless = this.revision === STATELESS_REVISION
    const _meta = isStateless ? { ...ENVELOPE, ...meta } : meta
    return {
      json: JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta } }),
      headers: isStateless ? { ...this.#headers(), ...routingHeaders(method, params) } : this.#headers(),
    }
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id)
    this.#pending.delete(id)
    clearTimeout(pending?.timer)
    return pending
  }

  #settle(id: number, reply: Reply): void {
    const pending = this.#take(id)
    if (!pending) return
    this.#channel.abandon(id, true)
    pending.resolve(reply)
  }

  #giveUp(id: number, cause: string): void {
    const sent = this.#channel.abandon(id, false)
    this.#take(id)?.resolve({ kind: sent ? 'lost' : 'unsent', cause })
    if (sent) void this.notify('notifications/cancelled', { requestId: id, reason: 'timeout' })
  }

  #receive(json: string): void {
    const message = parseObject(json)
    if (!message) this.#listener.noise(json)
    else if (typeof message.method !== 'string') this.#receiveReply(message, json)
    else if (message.id !== undefined) this.#answer(message.id, message.method)
    else this.#receiveNotification(message.method, isJsonObject(message.params) ? message.params : {})
  }

  #receiveReply(message: JsonObject, json: string): void {
    const kind = isJsonObject(message.error) ? 'error' : 'result'
    const value = message[kind]
    const id = message.id as number
    if (!this.#pending.has(id)) return
    const text = membersOf(json).findLast(([key]) => key === kind)?.[1]
    if (text && isJsonObject(value)) this.#settle(id, { kind, json: onOneLine(text), value })
    else this.#settle(id, { kind: 'lost', cause: 'its answer held neither a result nor an error' })
  }

  #receiveNotification(method: string, params: JsonObject): void {
    if (method !== 'notifications/progress') this.#listener.notification(method, params)
    else this.#pending.get(params.progressToken as number)?.onProgress?.(params)
  }

  /** Sampling, elicitation and roots are not offered: each would be a way to the agent that no rule sees. */
  #answer(id: Json, method: string): void {
    if (typeof id === 'object') return
    const error = { code: RPC_ERROR.methodNotFound, message: `yesonce does not pass on ${method}.` }
    const json = JSON.stringify({ jsonrpc: '2.0', id, ...(method === 'ping' ? { result: {} } : { error }) })
    void this.#channel.notify({ json, headers: this.#headers() })
  }
}
