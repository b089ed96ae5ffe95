import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { readText } from '../../config/read-text.ts'
import { REQUESTER_HEADER, RPC_ERROR, RUN_HEADER, toHeaderValue } from '../../contract/mcp.ts'
import { readLines } from '../../core/lines.ts'
import { addressOf } from '../inbox/remote.ts'
import type { BridgeOptions } from './commands.ts'
import { LinkError } from './link.ts'
import { Relay } from './relay.ts'

/** The gateway's own limit is far lower, and its refusal names the request. */
const LONGEST_LINE = 64 * 1024 * 1024
/** Clients give a server about two seconds to exit. */
const GRACE = 700

/** One run, from the first message until the client closes standard input or sends a signal. */
export async function runBridge(server: string | undefined, options: BridgeOptions): Promise<void> {
  const token = (options.tokenFile ? readText(options.tokenFile) : process.env.YESONCE_TOKEN)?.trim()
  if (!token || !/^[!-~]+$/.test(token)) {
    const fix = options.tokenFile ? `${options.tokenFile} must hold` : 'Set YESONCE_TOKEN to'
    throw new Error(`${fix} an agent's token. \`yesonce token create AGENT\` prints one.`)
  }
  const address = await addressOf(options)
  const run = `mcp-${randomUUID()}`
  const authorization = `Bearer ${token}`
  const headers = {
    authorization,
    'mcp-session-id': run,
    [RUN_HEADER]: run,
    ...(options.for && { [REQUESTER_HEADER]: toHeaderValue(options.for) }),
  }
  const url = server === undefined ? `${address}/mcp` : `${address}/mcp/${encodeURIComponent(server)}`
  const relay = new Relay(url, headers, (json) => process.stdout.write(`${json}\n`))

  const underWay = new Set<Promise<void>>()
  const carry = (line: string): void => {
    const carrying: Promise<void> = relay.carry(line).then(() => void underWay.delete(carrying))
    underWay.add(carrying)
  }
  const tooLong = new LinkError(`A message holds at most ${LONGEST_LINE} bytes.`, RPC_ERROR.invalidRequest)
  readLines(process.stdin, LONGEST_LINE, carry, () => relay.refuse(null, tooLong))
  await new Promise((leave) => {
    process.stdin.once('end', leave)
    // A client that died closes the pipe, and the run must still be ended.
    process.stdout.removeAllListeners('error').on('error', leave)
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave)
  })

  const answers = (): Promise<unknown> => Promise.race([Promise.all(underWay), sleep(GRACE)])
  await answers()
  const ending = { method: 'POST', headers: { authorization }, signal: AbortSignal.timeout(5000) }
  await fetch(`${address}/v1/runs/${run}/end`, ending).catch(() => {
    console.error('The gateway could not be told that the run has ended. Its waiting calls will expire.')
  })
  await answers()
  process.stdout.write('', () => process.exit(0))
}
