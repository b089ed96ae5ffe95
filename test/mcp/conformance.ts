// Runs the official conformance suite against one server, directly and through the gateway.
// The arguments are the suite's command, which needs Node 22 or later:
//   npx tsx test/mcp/conformance.ts /path/to/node24 /path/to/conformance/dist/index.js
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { pino } from 'pino'
import { createToken } from '../../src/identity/tokens.ts'
import { serve } from '../../src/serve.ts'
import { freePort } from '../support/upstream.ts'

/** docs/mcp.md gives the reason for each. */
const NOT_PASSED_ON = /sampling|elicitation|logging|subscribe/

const [program, ...programArgs] = process.argv.slice(2)
if (!program) throw new Error('Name the command that runs the conformance suite.')
const folder = mkdtempSync(join(tmpdir(), 'yesonce-conformance-'))

async function verdictsAt(url, name) {
  const output = join(folder, name)
  const args = [...programArgs, 'server', '--url', url, '--suite', 'all', '--output-dir', output]
  await once(execFile(program, args), 'close')
  return new Map(
    readdirSync(output).map((run) => {
      const checks = JSON.parse(readFileSync(join(output, run, 'checks.json'), 'utf8'))
      const verdict = checks.some(({ status }) => status === 'FAILURE') ? 'fail' : 'pass'
      return [run.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''), verdict]
    }),
  )
}

const upstream = spawn(process.execPath, [
  fileURLToPath(new URL('../fixtures/conformance-server.mjs', import.meta.url)),
])
process.on('exit', () => {
  upstream.kill()
  rmSync(folder, { recursive: true, force: true })
})
const url = `http://localhost:${Number(await once(upstream.stdout, 'data'))}/mcp`
const port = await freePort()
const config = {
  listen: `127.0.0.1:${port}`,
  people: { dana: {} },
  agents: { bot: { owner: 'dana', tools: ['*'] } },
  servers: { s: { url, grants: { bot: { resources: ['*'], prompts: ['*'] } } } },
  tools: { 's__*': { approval: 'none', reason: 'Under test.' } },
}
writeFileSync(join(folder, 'yesonce.yaml'), JSON.stringify(config))
const node = await serve(join(folder, 'yesonce.yaml'), { log: pino({ level: 'warn' }) })
const authorization = `Bearer ${await createToken(node.gateway, 'bot')}`

// The suite cannot send a token, so this adds one and changes nothing else.
const door = createServer((incoming, outgoing) => {
  const options = {
    host: '127.0.0.1',
    port,
    path: '/mcp/s',
    method: incoming.method,
    headers: { ...incoming.headers, authorization },
  }
  const forward = request(options, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  )
  incoming.pipe(forward.on('error', () => outgoing.destroy()))
  outgoing.on('close', () => forward.destroy())
})
await once(door.listen(0, '127.0.0.1'), 'listening')

const direct = await verdictsAt(url, 'direct')
const gated = await verdictsAt(`http://localhost:${door.address().port}/mcp`, 'gated')
console.table(
  [...direct].map(([scenario, verdict]) => ({ scenario, direct: verdict, gateway: gated.get(scenario) })),
)
const unexpected = [...direct.keys()].filter(
  (scenario) => gated.get(scenario) !== (NOT_PASSED_ON.test(scenario) ? 'fail' : 'pass'),
)
if (unexpected.length > 0) console.error(`Unexpected: ${unexpected.join(', ')}`)
await node.stop()
process.exit(unexpected.length > 0 ? 1 : 0)
