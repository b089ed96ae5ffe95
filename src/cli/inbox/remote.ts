import type { Problem } from '../../contract/errors.ts'
import { GATEWAY_HEADER } from '../../contract/headers.ts'
import { parseObject } from '../../core/json-text.ts'
import { print } from '../common.ts'
import { plainFetch } from '../plain-fetch.ts'
import type { Options } from './commands.ts'
import { inertJson, line } from './text.ts'

export interface Answer<Body> {
  body: Body
  json: string
}

type Query = Record<string, string | undefined>

export interface Remote {
  get<Body>(path: string, query?: Query): Promise<Answer<Body>>
  post<Body>(path: string, body: unknown, query?: Query): Promise<Answer<Body>>
  put<Body>(path: string, body: unknown): Promise<Answer<Body>>
  delete<Body>(path: string): Promise<Answer<Body>>
  /** Prints the answer as JSON or in words, as the options ask. */
  report<Body>(answer: Answer<Body>, inWords: (body: Body) => string): Promise<void>
}

/** Longer than the longest `wait`. */
const TIMEOUT = 90_000

export async function addressOf(options: Pick<Options, 'url' | 'config'>): Promise<string> {
  const given = options.url ?? process.env.YESONCE_URL
  if (given) {
    if (/^https?:\/\//i.test(given) && URL.canParse(given)) return given.replace(/\/+$/, '')
    throw new Error(`"${line(given)}" is not the gateway's URL. It looks like http://localhost:7400.`)
  }
  const { loadConfig } = await import('../../config/load.ts')
  try {
    return loadConfig(options.config).publicUrl
  } catch (error) {
    throw new Error(`${(error as Error).message}\nOr name the gateway in YESONCE_URL.`)
  }
}

export function actionPath(id: string, rest = ''): string {
  return `/v1/actions/${encodeURIComponent(id)}${rest}`
}

export async function connect(options: Options): Promise<Remote> {
  const token = process.env.YESONCE_TOKEN?.trim()
  if (!token || !/^[!-~]+$/.test(token)) {
    throw new Error('Set YESONCE_TOKEN to your own token. `yesonce token create NAME` prints one.')
  }
  const address = await addressOf(options)

  async function send<Body>(
    method: string,
    path: string,
    query: Query = {},
    body?: unknown,
  ): Promise<Answer<Body>> {
    const url = new URL(address + path)
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value)
    const response = await plainFetch(url.href, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body ? { 'content-type': 'application/json' } : {}) },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT),
    }).catch((error: NodeJS.ErrnoException) => {
      throw new Error(
        `No answer from ${address} (${error.name === 'AbortError' ? 'timed out' : (error.code ?? error.message)}). Is the gateway running there? YESONCE_URL names another.`,
      )
    })
    const json = await response.text()
    const answer = parseObject(json)
    if (answer && response.headers[GATEWAY_HEADER]) return { json, body: answer as Body }
    const { detail, code } = (answer ?? {}) as Partial<Problem>
    if (response.status >= 400 && detail && code) throw new Error(line(`${detail} (${code})`))
    throw new Error(`${address} answered ${response.status}, and not as a yesonce gateway does.`)
  }

  return {
    get: (path, query) => send('GET', path, query),
    post: (path, body, query) => send('POST', path, query, body),
    put: (path, body) => send('PUT', path, {}, body),
    delete: (path) => send('DELETE', path),
    report: ({ body, json }, inWords) => print(options.json ? inertJson(json) : inWords(body)),
  }
}
