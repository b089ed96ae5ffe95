import { resolve } from 'node:path'
import type { ServerEntry } from '../../config/mcp-schema.ts'
import { secretsNamedIn } from '../../config/secrets.ts'
import { hashOf } from '../../core/hash.ts'
import { type ToolContext, withSecrets } from '../context.ts'
import { foreignSecret } from '../http/origins.ts'
import { LARGEST_MESSAGE } from './channel.ts'
import { openHttpChannel } from './http-channel.ts'
import { openStdioChannel } from './stdio-channel.ts'
import { Upstream, type UpstreamSettings } from './upstream.ts'

/** A connection, shared by the toolboxes before and after a reload if `key` is the same for both. */
export interface Lease {
  key: string
  upstream: Upstream
  holders: number
}

export function lease(
  entry: ServerEntry,
  context: ToolContext,
  settings: UpstreamSettings,
  held?: Lease,
): Lease {
  const { secrets, folder, resultBytes } = context
  const largest = Math.max(LARGEST_MESSAGE, resultBytes)
  const url = entry.url === undefined ? undefined : new URL(entry.url)
  const denial =
    url && foreignSecret(Object.values(entry.headers).flatMap(secretsNamedIn), url.origin, secrets)
  const headers = withSecrets(entry.headers, secrets)
  const launch = {
    command: [entry.command ?? '', ...entry.args],
    cwd: resolve(folder, entry.cwd ?? '.'),
    env: withSecrets(entry.env, secrets),
  }
  const key = hashOf([url?.href, headers, denial?.message, launch, largest])
  if (held?.key === key && held.holders > 0) {
    held.holders++
    held.upstream.settings = settings
    return held
  }
  const upstream = new Upstream((listener, logLine) => {
    if (denial) throw denial
    return url
      ? openHttpChannel(url, headers, largest, listener)
      : openStdioChannel(launch, largest, listener, logLine)
  }, settings)
  return { key, upstream, holders: 1 }
}

export async function release(held: Lease): Promise<void> {
  if (--held.holders === 0) await held.upstream.close()
}
