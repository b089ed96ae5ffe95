import type { IncomingHttpHeaders } from 'node:http'
import { parseCookie, stringifySetCookie } from 'cookie'
import type { LoadedConfig } from '../config/schema.ts'
import { YesonceError } from '../contract/errors.ts'

/** As much of a request as says who sent it. */
export interface Asking {
  method: string
  headers: IncomingHttpHeaders
}

type CookieKind = 'session' | 'oidc'

export function publicOrigin({ publicUrl }: LoadedConfig): string {
  return new URL(publicUrl).origin
}

/** Cookies ignore ports, so the name holds ours. `__Host-` stops a sibling domain from planting one. */
function cookieOf({ publicUrl }: LoadedConfig, kind: CookieKind): { name: string; secure: boolean } {
  const { protocol, port } = new URL(publicUrl)
  const secure = protocol === 'https:'
  return { name: `${secure ? '__Host-' : ''}yesonce_${kind}${port && `_${port}`}`, secure }
}

export function readCookie(loaded: LoadedConfig, { headers }: Asking, kind: CookieKind): string | undefined {
  return headers.cookie && parseCookie(headers.cookie)[cookieOf(loaded, kind).name]
}

/** A Set-Cookie header. Lax, so that a link in a mail or a chat opens the card signed in. */
export function setCookie(loaded: LoadedConfig, kind: CookieKind, value: string, lasts: number): string {
  const maxAge = Math.ceil(lasts / 1000)
  return stringifySetCookie({
    ...cookieOf(loaded, kind),
    value,
    maxAge,
    path: '/',
    httpOnly: true,
    sameSite: 'lax',
  })
}

/**
 * A browser adds our cookie to other pages' requests too, from a sibling domain or another port. But it says
 * truly where each comes from: by Sec-Fetch-Site, or over plain HTTP by Origin.
 */
export function requireOwnPage(loaded: LoadedConfig, { headers }: Asking): void {
  const { origin, host, 'sec-fetch-site': site } = headers
  const isOwn = site
    ? site === 'same-origin'
    : origin === publicOrigin(loaded) ||
      (origin === `http://${host}` && !loaded.publicUrl.startsWith('https:'))
  if (isOwn) return
  throw new YesonceError(
    'forbidden',
    `This request did not come from the inbox at ${publicOrigin(loaded)}. A program sends a token instead of a cookie.`,
  )
}
