import type { OutgoingHttpHeaders, ServerResponse } from 'node:http'
import type { Json } from '../../contract/json.ts'

/** One request's answer: plain JSON, unless something has to be said before it, which makes it an event stream. */
export class Responder {
  readonly raw: ServerResponse
  id: string | number | null = null
  readonly #mayStream: boolean

  constructor(raw: ServerResponse, accept: string | undefined) {
    this.raw = raw
    this.#mayStream = accept?.includes('text/event-stream') === true
  }

  get isOver(): boolean {
    return this.raw.destroyed || this.raw.writableEnded
  }

  notify(method: string, params: Record<string, Json | undefined>): void {
    this.#stream(`event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', method, params })}\n\n`)
  }

  /** Keeps proxies and clients from giving up on a silent connection. */
  keepAlive(): void {
    this.#stream(':\n\n')
  }

  /** `json` is the text of the result or the error. */
  answer(kind: 'result' | 'error', json: string, status = 200): void {
    if (this.isOver) return
    const message = `{"jsonrpc":"2.0","id":${JSON.stringify(this.id)},"${kind}":${json}}`
    if (this.raw.headersSent) this.raw.end(`event: message\ndata: ${message}\n\n`)
    else this.#open(status, 'application/json', { 'content-length': Buffer.byteLength(message) }).end(message)
  }

  /** For a notification, and for a request that was cancelled. */
  endWithoutAnswer(): void {
    if (this.isOver) return
    if (!this.raw.headersSent) this.raw.writeHead(202, { 'content-length': 0 })
    this.raw.end()
  }

  #open(status: number, type: string, headers: OutgoingHttpHeaders): ServerResponse {
    return this.raw.writeHead(status, { 'content-type': type, 'cache-control': 'no-store', ...headers })
  }

  /** What a client is too slow to read is dropped, since it is never the answer. */
  #stream(text: string): void {
    if (!this.#mayStream || this.isOver || this.raw.writableNeedDrain) return
    if (!this.raw.headersSent) this.#open(200, 'text/event-stream', { 'x-accel-buffering': 'no' })
    this.raw.write(text)
  }
}
