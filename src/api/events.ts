import { once } from 'node:events'
import { eventQuerySchema } from '../contract/events.ts'
import { eventsAfter } from '../gateway/events.ts'
import { authenticate } from '../identity/authenticate.ts'
import { validate } from './input.ts'
import type { Api } from './route.ts'

const KEEP_ALIVE = 15_000

export function addEventRoutes(api: Api): void {
  const { gateway } = api
  const streams = new Set<AbortController>()
  gateway.stopping.addEventListener('abort', () => {
    for (const stream of streams) stream.abort()
  })
  api.route({
    method: 'GET',
    path: '/v1/events',
    summary: 'Follow what you may see as server-sent events, from after an event id.',
    access: 'caller',
    headers: { 'Last-Event-ID': 'Takes the place of `after`.' },
    query: eventQuerySchema,
    response: 'text/event-stream',
    async handle({ query, request, reply }) {
      const resumed = validate(eventQuerySchema, { after: request.headers['last-event-id'] }, 'Last-Event-ID')
      // A cursor past the end comes from before a restore, and would hide new events.
      const after = Math.min(resumed.after ?? query.after ?? Number.POSITIVE_INFINITY, gateway.store.feed.seq)
      const { raw } = reply.hijack()
      const stream = new AbortController()
      if (raw.destroyed || gateway.stopping.aborted) stream.abort()
      streams.add(stream)
      raw.once('close', () => stream.abort())
      raw.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-store',
        'x-accel-buffering': 'no',
      })
      raw.write(`id: ${after}\nevent: ready\ndata: {"seq":${after}}\n\n`)
      const keepAlive = setInterval(() => raw.write(':\n\n'), KEEP_ALIVE)
      try {
        for await (const events of eventsAfter(
          gateway,
          () => authenticate(gateway, request),
          after,
          stream.signal,
        )) {
          const text = events.map(
            (event) => `id: ${event.seq}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
          )
          if (!raw.write(text.join(''))) await once(raw, 'drain', { signal: stream.signal })
        }
      } catch {
        // The token died or the database is away. The client learns which when it reconnects.
      } finally {
        clearInterval(keepAlive)
        streams.delete(stream)
        raw.end()
      }
      return reply
    },
  })
}
