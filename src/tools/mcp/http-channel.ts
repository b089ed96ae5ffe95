import type { Exchange, HttpRequest } from '../http/exchange.ts'
import type { Breakage, Channel, ChannelListener, Outbound } from './channel.ts'
import { type Ending, exchangeMessages } from './http-answer.ts'

const REOPEN_AFTER = 1000
/** For exchanges that no call waits on. */
const PATIENCE = 2000

function breakageOf({ status, sent, cause }: Ending): Breakage {
  if (!sent) return { kind: 'unsent', cause: `it could not be reached: ${cause}` }
  if (status >= 300 && status < 500) return { kind: 'refused', cause: `it answered HTTP ${status}` }
  if (status >= 500) return { kind: 'lost', cause: `it answered HTTP ${status}` }
  return { kind: 'lost', cause: cause ?? 'its answer ended without a result' }
}

/** Streamable HTTP, with or without a session. `fixed` holds the configured headers, secrets filled in. */
export function openHttpChannel(
  url: URL,
  fixed: Record<string, string>,
  largest: number,
  listener: ChannelListener,
): Channel {
  const base = {
    'user-agent': 'yesonce',
    ...Object.fromEntries(Object.entries(fixed).map(([name, value]) => [name.toLowerCase(), value])),
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  }
  const open = new Map<number, Exchange>()
  let session: string | undefined
  let announcements: Exchange | undefined
  let closed = false

  function requestOf(method: string, { json, headers }: Partial<Outbound>): HttpRequest {
    const all: Record<string, string> = { ...base, ...headers }
    if (session) all['mcp-session-id'] = session
    return { origin: url.origin, path: url.pathname + url.search, method, headers: all, body: json ?? null }
  }

  /** The specification says 404 for a forgotten session; many servers say 400. */
  function noteIfGone(ending: Ending): void {
    const forgotten = session !== undefined && (ending.status === 404 || ending.status === 400)
    if (forgotten || !ending.sent) listener.closed(breakageOf(ending).cause)
  }

  function sendAndForget(request: HttpRequest): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer)
        exchange.stop()
        resolve()
      }
      const timer = setTimeout(done, PATIENCE)
      const exchange = exchangeMessages(request, largest, { event() {}, end: () => queueMicrotask(done) })
    })
  }

  function listen(message: Partial<Outbound>, isAgain = false): void {
    if (closed) return
    announcements = exchangeMessages(requestOf(message.json ? 'POST' : 'GET', message), largest, {
      head(status) {
        if (isAgain && status === 200) listener.resumed()
      },
      event: listener.message,
      end(ending) {
        const wasStream = ending.status === 200 && ending.body === ''
        if (wasStream) setTimeout(listen, REOPEN_AFTER, message, true).unref()
        // A server that offers no such stream refuses the first attempt, in any of several ways.
        else if (isAgain) listener.closed(breakageOf(ending).cause)
      },
    })
  }

  return {
    notify: (message) => sendAndForget(requestOf('POST', message)),
    request(message) {
      const exchange = exchangeMessages(requestOf('POST', message), largest, {
        head(_, headers) {
          session ??= headers['mcp-session-id']?.toString()
        },
        event: listener.message,
        end(ending) {
          // A 5xx leaves the outcome open, whatever its body says.
          if (ending.body && ending.status < 500) listener.message(ending.body)
          listener.broke(message.id, breakageOf(ending))
          noteIfGone(ending)
        },
      })
      open.set(message.id, exchange)
    },
    abandon(id, answered) {
      const exchange = open.get(id)
      open.delete(id)
      // After its answer a stream ends by itself, and the connection can be used again.
      if (answered) setTimeout(() => exchange?.stop(), PATIENCE).unref()
      else exchange?.stop()
      return exchange?.sent ?? false
    },
    listen,
    async close() {
      closed = true
      announcements?.stop()
      if (session) await sendAndForget(requestOf('DELETE', {}))
    },
  }
}
