import { createECDH } from 'node:crypto'

const PUSH_SERVICES =
  /^(fcm\.googleapis\.com|jmt17\.google\.com|[\w.-]+\.(push\.services\.mozilla\.com|push\.apple\.com|notify\.windows\.com))$/

/**
 * A browser names the endpoint, so any signed-in person could name any URL. Only the browsers' own push
 * services and the configured origins are ever called.
 */
export function isPushService(endpoint: string, origins: readonly string[]): boolean {
  const { origin, protocol, hostname, port, username, password } = new URL(endpoint)
  if (username || password) return false
  return origins.includes(origin) || (protocol === 'https:' && port === '' && PUSH_SERVICES.test(hostname))
}

export function vapidKeysOf(secret: string): { publicKey: string; privateKey: string } {
  const key = Buffer.from(secret, 'base64')
  const pair = createECDH('prime256v1')
  pair.setPrivateKey(key)
  return { publicKey: pair.getPublicKey('base64url'), privateKey: key.toString('base64url') }
}
