import { backOff, watchdog } from './backoff.ts'
import { type ErrorCode, hasCode, messageOf, UnreachableError, YesonceError } from './errors.ts'
import { parseExact } from './json.ts'
import type { Abortable } from './types.ts'

type Answer = Pick<Response, 'status' | 'text'> & Partial<Pick<Response, 'body'>>

/** The part of `fetch` that the client uses. */
export type Fetch = (
  url: string,
  init: {
    method: string
    headers: Record<string, string>
    body?: string
    signal: AbortSignal
    redirect: 'manual'
  },
) => Promise<Answer>

export interface ClientOptions {
  /** Default: `YESONCE_URL`, or else `http://127.0.0.1:7400`. */
  url?: string
  /** Default: `YESONCE_TOKEN`. */
  token?: string
  /** Milliseconds for which a request is retried while the gateway is away. Default: 30,000. */
  retryFor?: number
  /** Hears of failures that must not stop the agent, such as a lost usage report. Default: a warning. */
  onError?: (error: unknown) => void
  fetch?: Fetch
}

interface RequestOptions extends Abortable {
  body?: unknown
  idempotencyKey?: string
  /** Seconds for which the gateway may hold its answer. */
  wait?: number
  /** Replaces the client's `retryFor`. */
  retryFor?: number
}

const ANSWER_WITHIN = 30_000

/** HTTP with retries. Whatever it sends twice is safe to receive twice. */
export class Transport {
  readonly url: string
  readonly retryFor: number
  readonly onError: (error: unknown) => void
  readonly #token: string
  readonly #fetch: Fetch

  constructor(options: ClientOptions) {
    const env = globalThis.process?.env ?? {}
    this.url = checkedUrl(options.url ?? (env.YESONCE_URL || 'http://127.0.0.1:7400'))
    this.#token = (options.token ?? env.YESONCE_TOKEN ?? '').trim()
    if (!/^[!-~]+$/.test(this.#token)) {
      const fix = 'Set YESONCE_TOKEN, or pass `token`, to what `yesonce token create NAME` prints.'
      throw new YesonceError('misconfigured', `The token is missing or malformed. ${fix}`)
    }
    this.retryFor = options.retryFor ?? 30_000
    this.onError = options.onError ?? ((error) => console.warn(`yesonce: ${messageOf(error)}`))
    this.#fetch = options.fetch ?? ((url, init) => fetch(url, init))
  }

  get authorization(): string {
    return `Bearer ${this.#token}`
  }

  async request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const target = options.wait ? `${path}?wait=${options.wait}` : path
    const body = options.body === undefined ? undefined : JSON.stringify(options.body)
    let giveUpAt: number | undefined
    for (let attempt = 0; ; attempt++) {
      const { signal, stop } = watchdog((options.wait ?? 0) * 1000 + ANSWER_WITHIN, options.signal)
      try {
        const answer = await this.open(method, target, signal, body, options.idempotencyKey)
        return this.#parse(answer.status, await answer.text()) as T
      } catch (error) {
        options.signal?.throwIfAborted()
        if (!isTransient(error)) throw error
        giveUpAt ??= Date.now() + (options.retryFor ?? this.retryFor)
        if (Date.now() >= giveUpAt) throw new UnreachableError(this.url, error, options.idempotencyKey)
      } finally {
        stop()
      }
      await backOff(attempt, 2000, options.signal)
    }
  }

  /** One attempt. Resolves to a successful answer whose body is yet to be read. */
  async open(
    method: string,
    path: string,
    signal: AbortSignal,
    body?: string,
    key?: string,
  ): Promise<Answer> {
    const headers: Record<string, string> = { authorization: this.authorization }
    if (body !== undefined) headers['content-type'] = 'application/json'
    if (key !== undefined) headers['idempotency-key'] = key
    const answer = await this.#fetch(this.url + path, { method, headers, body, signal, redirect: 'manual' })
    if (answer.status < 300) return answer
    const text = await answer.text()
    // A proxy in front of a gateway that is restarting answers with a page of its own.
    if (answer.status === 502 || answer.status === 504 || (answer.status === 503 && !text.startsWith('{'))) {
      throw new YesonceError('unavailable', `HTTP ${answer.status}`)
    }
    const problem = this.#parse(answer.status, text) as { code?: ErrorCode; detail?: string } | null
    if (!problem?.code || !problem.detail) throw this.#badResponse(answer.status)
    throw new YesonceError(problem.code, problem.detail)
  }

  #parse(status: number, text: string): unknown {
    try {
      return parseExact(text)
    } catch {
      throw this.#badResponse(status)
    }
  }

  #badResponse(status: number): YesonceError {
    const message = `${this.url} answered HTTP ${status}, but not as a yesonce gateway does. Check the URL.`
    return new YesonceError('bad_response', message)
  }
}

/** A network failure, or a gateway that is starting or stopping. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof YesonceError) || hasCode(error, 'unavailable')
}

/** A path under `/v1` with an id as one segment. */
export function pathOf(collection: 'actions' | 'runs', id: string, verb = ''): string {
  // URLs resolve these three away, however they are encoded.
  if (/^\.{0,2}$/.test(id)) throw new YesonceError('invalid_request', `"${id}" cannot be used as an id.`)
  return `/v1/${collection}/${encodeURIComponent(id)}${verb && `/${verb}`}`
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = 'The gateway URL (YESONCE_URL) must look like http://127.0.0.1:7400, with no credentials.'
    throw new YesonceError('misconfigured', message)
  }
  return url.origin + url.pathname.replace(/\/$/, '')
}
