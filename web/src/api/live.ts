import { useEffect, useState } from 'react'
import { queryClient } from './queries.ts'

/** The pause between rounds of reads grows while events keep coming. */
const PAUSE_STEP_MS = 250
const LONGEST_PAUSE_MS = 2000
const RETRY_MS = 2000
/** Covers what sends no event, and hidden tabs, which hold no stream. */
const POLL_MS = 20_000

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds))
}

let refreshing = false
let stale = false

/** One round of reads at a time, however fast events come, and always one after the last event. */
async function refresh(): Promise<void> {
  stale = true
  if (refreshing) return
  refreshing = true
  for (let round = 1; stale; round++) {
    // A first read that is under way is not started again, and its answer may be from before the event.
    stale =
      queryClient.isFetching({
        predicate: ({ meta, state }) => meta?.live === true && state.data === undefined,
      }) > 0
    await queryClient.invalidateQueries({ predicate: (query) => query.meta?.live === true })
    await sleep(Math.min(round * PAUSE_STEP_MS, LONGEST_PAUSE_MS))
  }
  refreshing = false
}

/** Any event means "read again", so none is parsed, and a missed one is made up for on reconnecting. */
async function listen(signal: AbortSignal, onConnection: (connected: boolean) => void): Promise<void> {
  const response = await fetch('/v1/events', { signal })
  if (!response.ok || !response.body) return refresh()
  onConnection(true)
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if (/^[^:\n]/m.test(chunk.value)) void refresh()
  }
}

async function follow(signal: AbortSignal, onConnection: (connected: boolean) => void): Promise<void> {
  while (!signal.aborted) {
    await listen(signal, onConnection).catch(() => {})
    if (signal.aborted) return
    onConnection(false)
    await sleep(RETRY_MS)
  }
}

/**
 * Keeps live queries fresh over one event stream, and says whether it is connected. A hidden tab lets its
 * stream go, since a browser allows a host only six connections over HTTP/1.1.
 */
export function useLive(): boolean {
  const [connected, setConnected] = useState(true)
  useEffect(() => {
    let stream = new AbortController()
    const restart = (): void => {
      stream.abort()
      stream = new AbortController()
      if (!document.hidden) void follow(stream.signal, setConnected)
    }
    restart()
    document.addEventListener('visibilitychange', restart)
    const poll = setInterval(refresh, POLL_MS)
    return () => {
      stream.abort()
      document.removeEventListener('visibilitychange', restart)
      clearInterval(poll)
    }
  }, [])
  return connected
}
