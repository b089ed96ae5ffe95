import { isIP } from 'node:net'
import type { LoadedConfig } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'

/** Browsers offer passkeys only on a named host, and over plain HTTP only on localhost. */
export function allowsPasskeys({ publicUrl }: LoadedConfig): boolean {
  const { protocol, hostname } = new URL(publicUrl)
  if (isIP(hostname) || hostname.startsWith('[')) return false
  return protocol === 'https:' || /(^|\.)localhost$/.test(hostname)
}

export function passkeySite(loaded: LoadedConfig): { origin: string; rpID: string } {
  const { origin, hostname } = new URL(loaded.publicUrl)
  if (allowsPasskeys(loaded)) return { origin, rpID: hostname }
  throw new YesonceError(
    'forbidden',
    `Browsers allow no passkeys at ${origin}. Set public_url to an https address with a host name.`,
  )
}
