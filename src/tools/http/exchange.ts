import { Agent, type Dispatcher } from 'undici'

export interface HttpRequest {
  origin: string
  /** With the query, already encoded. */
  path: string
  method: string
  /** Names in lower case. */
  headers: Record<string, string>
  body: string | null
}

export type ResponseHeaders = Record<string, string | string[] | undefined>

export interface Listener {
  head(status: number, headers: ResponseHeaders): void
  data(chunk: Buffer): void
  end(): void
  /** `sent` is false only if no byte of the request was written to a connection. */
  error(cause: Error, sent: boolean): void
}

/**
 * A request written to a connection that the server is just closing is lost for no reason, so an idle one is
 * dropped after a second, or two seconds before the time that the server announces.
 */
const agent = new Agent({
  keepAliveTimeout: 1000,
  keepAliveTimeoutThreshold: 2000,
  keepAliveMaxTimeout: 30_000,
  headersTimeout: 0,
  bodyTimeout: 0,
})

/** One request, written at most once. The listener hears `end` or `error` once, unless `stop` comes first. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly #listener: Listener
  #controller: Dispatcher.DispatchController | undefined
  #over = false

  constructor(listener: Listener) {
    this.#listener = listener
  }

  get sent(): boolean {
    return this.#controller !== undefined
  }

  start(request: HttpRequest): void {
    agent.dispatch(request as Dispatcher.DispatchOptions, this)
  }

  /** A request that is still connecting will never be written. */
  stop(): void {
    if (this.#over) return
    this.#over = true
    this.#controller?.abort(new Error('stopped'))
  }

  /** Called right before the first byte is written, and again if undici puts the request on a new connection. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#over || this.sent) controller.abort(new Error('the connection was closed'))
    else this.#controller = controller
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: ResponseHeaders): void {
    if (status >= 200 && !this.#over) this.#listener.head(status, headers)
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    if (!this.#over) this.#listener.data(chunk)
  }

  onResponseEnd(): void {
    if (this.#over) return
    this.#over = true
    this.#listener.end()
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    if (this.#over) return
    this.#over = true
    this.#listener.error(error, this.sent)
  }
}

/** A failed attempt on several addresses has a code but no message. */
export function causeOf(error: Error): string {
  return error.message || (error as NodeJS.ErrnoException).code || error.name
}
