import Fastify from 'fastify'
import { Pool } from 'undici'
import { send } from '../../rig/http.ts'

export const { PORT, UPSTREAM, DATABASE } = process.env as Record<'PORT' | 'UPSTREAM' | 'DATABASE', string>

const upstream = new Pool(UPSTREAM)

export async function callUpstream(args: unknown): Promise<unknown> {
  const { status, text } = await send(
    upstream,
    'POST',
    '/',
    { 'content-type': 'application/json' },
    JSON.stringify(args),
  )
  return { status, body: JSON.parse(text) }
}

export interface Peer {
  propose(args: unknown): Promise<object>
  approve?(id: string): Promise<unknown>
}

/** The same two routes as the gateway's, with no tokens, policy or audit log behind them. */
export async function servePeer(peer: Peer): Promise<void> {
  const app = Fastify()
  app.get('/healthz', () => ({}))
  app.post<{ Body: { arguments: unknown } }>('/v1/actions', ({ body }) => peer.propose(body.arguments))
  app.post<{ Params: { id: string } }>('/v1/actions/:id/decisions', async ({ params }) => ({
    status: 'executed',
    receipt: { result: await peer.approve?.(params.id) },
  }))
  await app.listen({ host: '127.0.0.1', port: Number(PORT) })
}
