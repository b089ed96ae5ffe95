import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import Provider from 'oidc-provider'
import { Jar, type Visitor } from './visitor.ts'

export const CLIENT_SECRET = 'a-client-secret-for-the-test'

interface Dialect {
  /** Claims by scope. */
  claims: Record<string, string[]>
  /** Whether the ID token leaves the claims to the userinfo endpoint. */
  isThin: boolean
}

export const LIKE_OKTA: Dialect = {
  claims: { email: ['email', 'email_verified'], groups: ['groups'] },
  isThin: true,
}
export const LIKE_ENTRA: Dialect = { claims: { email: ['email', 'xms_edov', 'roles'] }, isThin: false }

/** A real OpenID provider with one client. `accounts` holds each subject's claims. */
export async function startProvider(gatewayUrl: string, { claims, isThin }: Dialect) {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const accounts: Record<string, object> = {}
  const redirect_uris = [`${gatewayUrl}/v1/sign-in/oidc/callback`]
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'yesonce', client_secret: CLIENT_SECRET, redirect_uris }],
    claims,
    conformIdTokenClaims: isThin,
    pkce: { required: () => true },
    cookies: { keys: ['for-the-test'] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context: unknown, sub: string) => ({
      accountId: sub,
      claims: () => ({ sub, ...accounts[sub] }),
    }),
  })
  server.on('request', provider.callback())
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections())
  return { issuer, accounts, stop }
}

/** One step of a browser's way through the redirects. Returns where it leads. */
export async function follow({ gate, jar }: Visitor, address: string) {
  const { pathname, search } = new URL(address, gate.url)
  const { headers } = await fetch(gate.url + pathname + search, {
    redirect: 'manual',
    headers: { cookie: jar.header },
  })
  jar.keep(headers)
  return headers.get('location') as string
}

/** Fills in the provider's forms as `subject`, and returns the callback's address. */
export async function logIn(start: string, subject: string) {
  const jar = new Jar()
  const forms = [{ prompt: 'login', login: subject, password: 'any' }, { prompt: 'consent' }]
  let url = new URL(start)
  while (url.origin === new URL(start).origin) {
    const form = url.pathname.startsWith('/interaction/') && {
      method: 'POST',
      body: new URLSearchParams(forms.shift()),
    }
    const response = await fetch(url, { redirect: 'manual', headers: { cookie: jar.header }, ...form })
    jar.keep(response.headers)
    const location = response.headers.get('location')
    if (!location) throw new Error(`The provider stopped at ${url}: ${await response.text()}`)
    url = new URL(location, url)
  }
  return url.href
}
