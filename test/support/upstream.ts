import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'

export interface Received {
  method: string
  url: string
  headers: IncomingHttpHeaders
  body: string
}

/** A loopback API that keeps every request. It answers `{"ok":true}` but on the paths in `handlers`. */
export async function startUpstream(
  handlers: Record<string, (response: ServerResponse, received: Received) => void> = {},
) {
  const received: Received[] = []
  const server = createServer({ keepAliveTimeout: 300_000 }, async (request, response) => {
    const { method = '', url = '', headers } = request
    const call = { method, url, headers, body: await text(request).catch(() => '') }
    received.push(call)
    response.setHeader('content-type', 'application/json')
    const handler = handlers[new URL(url, 'http://upstream').pathname]
    if (handler) handler(response, call)
    else response.end('{"ok":true}')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received,
    /** The requests that the gateway made for one action. */
    callsOf: (action: { action_id: string }) =>
      received.filter(({ headers }) => headers['idempotency-key']?.includes(action.action_id)),
    stop() {
      server.close().closeAllConnections()
    },
  }
}

export { freePort } from '../../rig/processes.ts'
