import { request } from 'undici'
import { DeliveryError } from './channel.ts'

const LONGEST_WAIT = 3_600_000

export interface Post {
  url: string
  headers: Record<string, string>
  body: string | Buffer
  /** Statuses that no retry will change. */
  final: readonly number[]
}

/** A refusal with its status. */
export class HttpRefusal extends DeliveryError {
  status = 0
}

/** Seconds or a date, as milliseconds from now. */
export function retryAfterOf(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined
  const wait = /^\d+$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - now
  return Number.isNaN(wait) ? undefined : Math.min(Math.max(wait, 0), LONGEST_WAIT)
}

/** Only 2xx succeeds. It follows no redirect, and keeps nothing of the answer's body. */
export async function post({ url, headers, body, final }: Post, signal: AbortSignal): Promise<void> {
  const answer = await request(url, {
    method: 'POST',
    headers: { 'user-agent': 'yesonce', ...headers },
    body,
    signal,
  })
  void answer.body.dump({ limit: 65_536, signal }).catch(() => {})
  const status = answer.statusCode
  if (status >= 200 && status < 300) return
  const advice = {
    permanent: final.includes(status),
    retryAfter: retryAfterOf([answer.headers['retry-after']].flat()[0], Date.now()),
  }
  const redirect = status < 400 ? ' Redirects are not followed: give the final URL.' : ''
  throw Object.assign(new HttpRefusal(`The server answered ${status}.${redirect}`, advice), { status })
}
