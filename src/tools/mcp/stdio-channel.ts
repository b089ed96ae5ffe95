import { setTimeout as sleep } from 'node:timers/promises'
import { readLines } from '../../core/lines.ts'
import { type Launch, launch, signalGroup } from '../process/child.ts'
import type { Channel, ChannelListener } from './channel.ts'

const LONGEST_LOG_LINE = 16 * 1024
/** How long a server has for each step of stopping, and for its last words after it exits. */
const GRACE = 1000

export function openStdioChannel(
  what: Launch,
  largest: number,
  listener: ChannelListener,
  logLine: (line: string) => void,
): Channel {
  const child = launch(what)
  const unanswered = new Set<number>()
  let ending: string | undefined
  let corked = false

  const gone = new Promise<void>((resolve) => {
    const end = (cause: string): void => {
      ending ??= cause
      const kind = child.pid === undefined ? 'unsent' : 'lost'
      for (const id of unanswered) listener.broke(id, { kind, cause: ending })
      listener.closed(ending)
      resolve()
    }
    child.on('error', (error) => end(`it could not be started in ${what.cwd}: ${error.message}`))
    child.on('exit', (code, signal) => {
      ending ??= signal ? `it was ended by ${signal}` : `it exited with code ${code}`
      // What it started may keep the pipes open.
      signalGroup(child, 'SIGKILL')
      setTimeout(() => {
        child.stdout.destroy()
        child.stderr.destroy()
      }, GRACE).unref()
    })
    child.on('close', () => end('it stopped'))
  })

  if (child.pid !== undefined) {
    readLines(child.stdout, largest, listener.message, () => {
      ending ??= `it sent a message of more than ${largest} bytes`
      signalGroup(child, 'SIGKILL')
    })
    readLines(child.stderr, LONGEST_LOG_LINE, logLine, () => logLine('(a very long line)'))
  }

  /** Calls that one commit released go out in one write. */
  function write(json: string): void {
    if (!corked) {
      corked = true
      child.stdin?.cork()
      process.nextTick(() => {
        corked = false
        child.stdin?.uncork()
      })
    }
    child.stdin?.write(`${json}\n`)
  }

  const stopsInTime = (): Promise<boolean> =>
    Promise.race([gone.then(() => true), sleep(GRACE, false, { ref: false })])

  return {
    notify: async ({ json }) => write(json),
    request({ id, json }) {
      if (ending) return listener.broke(id, { kind: 'unsent', cause: ending })
      unanswered.add(id)
      write(json)
    },
    abandon: (id) => unanswered.delete(id),
    listen({ json }) {
      if (json) write(json)
    },
    async close() {
      child.stdin?.end()
      for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
        if (await stopsInTime()) return
        signalGroup(child, signal)
      }
      await gone
    },
  }
}
