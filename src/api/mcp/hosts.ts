import type { IncomingHttpHeaders } from 'node:http'
import { isIP } from 'node:net'
import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server'
import type { LoadedConfig } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'

const allowed = new WeakMap<LoadedConfig, string[]>()

function hostsOf(loaded: LoadedConfig): string[] {
  let hosts = allowed.get(loaded)
  if (!hosts) {
    const configured = [new URL(loaded.publicUrl).hostname, loaded.listen.host, ...loaded.config.mcp.hosts]
    hosts = [...localhostAllowedHostnames(), ...configured.map((host) => host.toLowerCase())]
    allowed.set(loaded, hosts)
  }
  return hosts
}

/** Keeps web pages out, also those that point a name of their own at this address. */
export function requireOwnHost(loaded: LoadedConfig, { host, origin }: IncomingHttpHeaders): void {
  const hosts = hostsOf(loaded)
  const check = validateHostHeader(host, hosts)
  // An address cannot be rebound, as a name can.
  if (!check.ok && !isIP(check.hostname?.replace(/^\[|\]$/g, '') ?? '')) {
    throw new YesonceError('forbidden', `${check.message}. Set public_url, or add the name to mcp.hosts.`)
  }
  if (!validateOriginHeader(origin, hosts).ok) {
    throw new YesonceError('forbidden', 'This Origin is not allowed. Add its host name to mcp.hosts.')
  }
}
