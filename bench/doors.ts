import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Yesonce } from '../client/src/index.ts'
import { send } from '../rig/http.ts'
import { BIN } from '../rig/processes.ts'
import { newFile, startGateway } from './contenders.ts'
import { load, quantile } from './measure.ts'
import { argumentsOf, cycle, mcpCall, proposal, ungatedCall, type Work } from './work.ts'

const SIZES = { small: 40, '100 KiB': 100 * 1024, '1 MiB': 1024 * 1024 - 16_384 }
const PROSE = 'The parcel 4711 was left in the rain, so "Zoë" wants 20 EUR back. '

/** The median time of one use of each door, by the size of the arguments. */
export async function timeDoors(): Promise<void> {
  const table: Record<string, Record<string, number>> = {}
  for (const [size, bytes] of Object.entries(SIZES)) {
    const gateway = await startGateway(newFile())
    const tokenOf = (who: 'bot' | 'dana'): string =>
      gateway.as[who].authorization?.slice('Bearer '.length) as string
    const note = PROSE.repeat(Math.ceil(bytes / Buffer.byteLength(JSON.stringify(PROSE))))
    const client = new Yesonce({ url: gateway.url, token: tokenOf('bot') })
    const waiting = await load(
      () => proposal(gateway, 'refund', note),
      1,
      (started) => started < 49,
    )
    const { action_id } = await proposal(gateway, 'refund', note)
    const read =
      (who: 'dana' | 'omar', path: string): Work =>
      async () => {
        const { status, text } = await send(gateway.pool, 'GET', path, gateway.as[who])
        if (status !== 200) throw new Error(`${path}: ${text}`)
      }
    const env = { ...process.env, YESONCE_URL: gateway.url, YESONCE_TOKEN: tokenOf('dana') }
    const command =
      (...args: string[]): Work =>
      () =>
        promisify(execFile)(process.execPath, [BIN, ...args], { env, maxBuffer: 2 ** 28 })
    const doors: Record<string, Work> = {
      'REST: ungated call': ungatedCall(gateway, note),
      'REST: cycle': cycle(gateway, note),
      'REST: list, 50 waiting': read('dana', '/v1/actions?status=pending_approval'),
      'REST: audit record': read('omar', `/v1/actions/${action_id}/record`),
      'REST: oversight': read('omar', '/v1/oversight'),
      'MCP: ungated call': await mcpCall(gateway, note),
      'Client: ungated call': () => client.call('look', argumentsOf(note)),
      'Inbox: list, 50 waiting': read('dana', '/v1/inbox'),
      'Inbox: card': read('dana', `/v1/actions/${action_id}/card`),
      'CLI: inbox': command('inbox'),
      'CLI: show': command('show', action_id),
    }
    const addMedian = (name: string, times: number[]): void => {
      table[name] = { ...table[name], [size]: Number(quantile(times, 0.5).toFixed(1)) }
    }
    addMedian('REST: gated proposal', waiting)
    for (const [name, work] of Object.entries(doors)) {
      const end = performance.now() + 1000
      addMedian(
        name,
        await load(work, 1, (started) => started < 5 || (started < 500 && performance.now() < end)),
      )
    }
    await gateway.stop()
  }
  console.log('Median milliseconds, one client:')
  console.table(table)
}
