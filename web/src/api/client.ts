import type { ErrorCode, Problem } from '../../../src/contract/errors.ts'
import { noteServerTime } from '../lib/clock.ts'
import { parseJson } from '../lib/json.ts'

export type Query = Record<string, string | number | boolean | null | undefined>

class ApiError extends Error {
  readonly code: ErrorCode

  constructor(code: ErrorCode, detail: string) {
    super(detail)
    this.code = code
  }
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof ApiError && error.code === code
}

/** Leaves out empty values, so that a blank filter means no filter. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? '') !== '')
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString()
  return search ? `${path}?${search}` : path
}

const UNREACHABLE = 'The gateway did not answer. Check your connection and try again.'

export async function request<T>(method: string, url: string, body?: unknown): Promise<T> {
  const response = await fetch(url, {
    method,
    // Under the page's own `no-referrer`, some browsers would send `Origin: null`.
    referrerPolicy: 'same-origin',
    headers: body === undefined ? {} : { 'content-type': 'application/json' },
    body: body === undefined ? undefined : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError('unavailable', UNREACHABLE)
  })
  noteServerTime(response.headers.get('date'))
  const isJson = response.headers.get('content-type')?.includes('json')
  const text = await response.text()
  const answer = isJson ? parseJson(text) : text
  if (response.ok) return answer as T
  // Anything but a problem document comes from a proxy in between.
  const problem = answer as Partial<Problem>
  throw new ApiError(problem.code ?? 'unavailable', problem.detail ?? UNREACHABLE)
}

export function get<T>(path: string, query?: Query): Promise<T> {
  return request('GET', withQuery(path, query))
}

export function post<T>(path: string, body: unknown = {}): Promise<T> {
  return request('POST', path, body)
}
