import { setTimeout as sleep } from 'node:timers/promises'
import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import { REVISION_KEY, RPC_ERROR, routingHeaders } from '../../contract/mcp.ts'
import { isJson, membersOf, parseObject } from '../../core/json-text.ts'
import { LinkError, sendToGateway, UNKNOWN_FATE } from './link.ts'

const LISTEN_AGAIN = 2000

/** Carries a stdio client's messages to the gateway as they were written, so that it checks the very same text. */
export class Relay {
  readonly #url: string
  readonly #headers: Record<string, string>
  readonly #write: (json: string) => void
  /** By request id: what to do if the client cancels. */
  readonly #open = new Map<Json | undefined, () => void>()
  #isListening = false

  constructor(url: string, headers: Record<string, string>, write: (json: string) => void) {
    this.#url = url
    this.#headers = headers
    this.#write = write
  }

  /** Never rejects: a request gets an answer whatever happens, unless it was cancelled. */
  async carry(line: string): Promise<void> {
    const message = parseObject(line)
    if (!message) {
      const code = isJson(line) ? RPC_ERROR.invalidRequest : RPC_ERROR.parse
      return this.refuse(
        null,
        new LinkError('Send one JSON-RPC object a line. Batches are not accepted.', code),
      )
    }
    const { id, method } = message
    const params = isJsonObject(message.params) ? message.params : {}
    if (method === 'notifications/cancelled') this.#open.get(params.requestId)?.()
    if (method === 'notifications/initialized') void this.#listen()
    if (id !== undefined && typeof method === 'string') return this.#request(line, id, method, params)
    const sending = { body: line, headers: this.#headers, onMessage: (): void => {} }
    await sendToGateway(this.#url, sending).catch((error: Error) => console.error(error.message))
  }

  refuse(id: Json, { code, message, data }: LinkError): void {
    this.#write(JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } }))
  }

  async #request(body: string, id: Json, method: string, params: JsonObject): Promise<void> {
    const revision = isJsonObject(params._meta) ? params._meta[REVISION_KEY] : undefined
    const isStateless = typeof revision === 'string'
    const headers = isStateless
      ? { ...this.#headers, 'mcp-protocol-version': revision, ...routingHeaders(method, params) }
      : this.#headers
    const connection = new AbortController()
    let isOver = false
    this.#open.set(id, () => {
      isOver = true
      // Over HTTP, the stateless revision cancels by hanging up.
      if (isStateless) connection.abort()
    })
    const onMessage = (json: string): void => {
      if (isOver) return
      isOver = membersOf(json).some(([key]) => key === 'id')
      this.#write(json)
    }
    try {
      await sendToGateway(this.#url, { body, headers, signal: connection.signal, onMessage })
      if (!isOver) throw new LinkError(`The yesonce gateway hung up without an answer. ${UNKNOWN_FATE}`)
    } catch (error) {
      if (!isOver) this.refuse(id, error as LinkError)
    } finally {
      this.#open.delete(id)
    }
  }

  /** Passes on changes of the tool list for as long as the bridge runs, across restarts of the gateway. */
  async #listen(): Promise<void> {
    if (this.#isListening) return
    this.#isListening = true
    for (let isAgain = false; ; isAgain = true) {
      const onOpen = (): void => {
        // A gateway that was restarted may have another configuration.
        if (isAgain) this.#write('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}')
      }
      await sendToGateway(this.#url, { headers: this.#headers, onOpen, onMessage: this.#write }).catch(
        () => {},
      )
      await sleep(LISTEN_AGAIN)
    }
  }
}
