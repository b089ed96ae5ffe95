import { once } from 'node:events'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { pino } from 'pino'
import { onTestFinished } from 'vitest'
import { configSchema } from '../../src/config/schema.ts'
import { openToolbox } from '../../src/tools/toolbox.ts'

export const KEY = 'sk/4f9+Qx7=not a "real" one'

/** A toolbox with no gateway around it. The secret `key` may go to `origins`. */
export async function toolboxOf({ tools = {}, origins = [], key = KEY, previous = undefined, ...settings }) {
  const entries = Object.entries(tools).map(([name, entry]) => [
    name,
    { approval: 'none', reason: 'Test.', ...entry },
  ])
  const config = configSchema.parse({ tools: Object.fromEntries(entries), ...settings })
  const logged = []
  const log = pino({}, { write: (line) => logged.push(line) })
  const secrets = new Map([['key', { value: key, origins }]])
  const toolbox = await openToolbox({ config, folder: tmpdir() }, secrets, { log, previous, startup: 60_000 })
  onTestFinished(() => toolbox.close())
  const send = (name, args = {}, timeout = 30_000) =>
    toolbox.get(name).send({ actionId: 'act_1', arguments: args, timeout })
  return Object.assign(toolbox, { send, logged })
}

/** A loopback server that records each request, then lets `answer` reply. */
export async function recordingServer(answer = (_seen, response) => response.end('{"ok":true}')) {
  const requests = []
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request
    const seen = { method, url, headers, body: Buffer.concat(await request.toArray()).toString() }
    requests.push(seen)
    answer(seen, response, request)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const stop = () => server.close().closeAllConnections()
  onTestFinished(stop)
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, server, stop }
}
