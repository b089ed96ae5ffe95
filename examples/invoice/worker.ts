import { resumeRuns } from 'yesonce-client/worker'
import { gate, graph, yesonce } from './graph.ts'

// A real worker runs for good. This one stops after its first run.
const stop = new AbortController()
await resumeRuns(yesonce, {
  cursor: 'worker.cursor',
  signal: stop.signal,
  async resume(run) {
    const { messages } = await gate.resume(graph, run)
    console.log(`worker (pid ${process.pid}): ${messages.at(-1)?.text}`)
    stop.abort()
  },
})
