import type { ChildProcess } from 'node:child_process'
import { chmodSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Pool } from 'undici'
import { headersFor, listen } from '../rig/http.ts'
import { BIN, freePort, isRunning, startServer, stopProcess, yesonce } from '../rig/processes.ts'
import { pathOf, policyFor } from './settings.ts'

export interface Contender {
  name: string
  url: string
  pool: Pool
  process: ChildProcess
  /** Request headers by whose token they carry. */
  as: Record<'bot' | 'dana' | 'omar', Record<string, string>>
  config?: string
  stop(): Promise<void>
}

export const scratch = mkdtempSync(join(tmpdir(), 'yesonce-bench-'))
chmodSync(scratch, 0o755)
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }))

/** The loopback server that every contender calls. Its count shows that the calls were made. */
export const upstream = {
  calls: 0,
  ...(await listen((_body, response) => {
    upstream.calls++
    response.end('{"refund_id":"re_1","state":"done"}')
  })),
}

async function start(
  name: string,
  args: string[],
  port: number,
  env: NodeJS.ProcessEnv,
  tokens: string[] = [],
): Promise<Contender> {
  const url = `http://127.0.0.1:${port}`
  const log = join(scratch, `${port}.log`)
  const process = await startServer(args, url, env, openSync(log, 'a'))
  if (!isRunning(process)) throw new Error(`${name} did not start: ${readFileSync(log, 'utf8')}`)
  const [bot = '', dana = '', omar = ''] = tokens
  const pool = new Pool(url)
  const as = { bot: headersFor(bot), dana: headersFor(dana), omar: headersFor(omar) }
  return { name, url, pool, process, as, stop: () => pool.destroy().then(() => stopProcess(process)) }
}

export const newFile = (): string => join(mkdtempSync(join(scratch, 'db-')), 'bench.db')

/** BENCH_NODE_OPTIONS reaches the gateway alone, for `--cpu-prof`. */
export async function startGateway(
  database: string,
  env: NodeJS.ProcessEnv = {},
  more: object = {},
): Promise<Contender> {
  const port = await freePort()
  const config = join(mkdtempSync(join(scratch, 'config-')), 'yesonce.yaml')
  writeFileSync(
    config,
    JSON.stringify({ ...policyFor(upstream.origin), ...more, database, listen: `127.0.0.1:${port}` }),
  )
  const tokens: string[] = []
  for (const name of ['bot', 'dana', 'omar']) tokens.push(await yesonce(config, 'token', 'create', name))
  const args = [...(process.env.BENCH_NODE_OPTIONS?.split(' ') ?? []), BIN, 'serve', '--config', config]
  return {
    ...(await start(
      'yesonce',
      args,
      port,
      { ...env, BENCH_KEY: 'sk_bench_4eC39HqLyjWDarjtT1zdp7dc' },
      tokens,
    )),
    config,
  }
}

export async function startPeer(
  name: string,
  database = '',
  env: NodeJS.ProcessEnv = {},
): Promise<Contender> {
  const port = await freePort()
  const settings = { ...env, PORT: String(port), UPSTREAM: upstream.origin, DATABASE: database }
  return start(name, ['--import', 'tsx', pathOf(`peers/${name}.ts`)], port, settings)
}
