import { randomUUID } from 'node:crypto'
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BIN, isRunning, startServer, stopProcess, yesonce } from '../rig/processes.ts'
import { runAgent, type Story } from './agent.ts'
import { type Shop, startShop } from './shop.ts'

export interface DemoOptions {
  /** An empty folder for the configuration, the database and the log. */
  folder: string
  port: number
  say(line: string): void
  /** Runs before the gateway starts. */
  prepare?: ((config: string) => Promise<void>) | undefined
}

export interface Demo {
  url: string
  config: string
  shop: Shop
  story: Story
  /** Runs a command on the demo's configuration and returns what it printed. */
  yesonce(...args: string[]): Promise<string>
  stop(): Promise<void>
}

/** The built gateway in a process of its own, a sample shop behind it, and an agent in front. */
export async function startDemo({ folder, port, say, prepare }: DemoOptions): Promise<Demo> {
  const key = `shop_${randomUUID()}`
  const shop = await startShop(key, (line) => say(`  shop   ${line}`))
  const config = join(folder, 'yesonce.yaml')
  const policy = readFileSync(new URL('yesonce.yaml', import.meta.url), 'utf8')
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'shop.key'), key, { mode: 0o600 })
  writeFileSync(
    config,
    policy.replace('127.0.0.1:7400', `127.0.0.1:${port}`).replaceAll('http://127.0.0.1:7401', shop.origin),
  )

  await prepare?.(config)
  const token = await yesonce(config, 'token', 'create', 'support-bot')
  const url = `http://localhost:${port}`
  const log = join(folder, 'gateway.log')
  const gateway = await startServer([BIN, 'serve', '--config', config], url, {}, openSync(log, 'a'))
  const stopper = new AbortController()
  const stop = async (): Promise<void> => {
    stopper.abort()
    await stopProcess(gateway)
    await shop.stop()
  }
  try {
    if (!isRunning(gateway)) throw new Error(`The gateway did not start: ${readFileSync(log, 'utf8')}`)
    const story = await runAgent(url, token, (line) => say(`  agent  ${line}`), stopper.signal)
    return { url, config, shop, story, yesonce: (...args) => yesonce(config, ...args), stop }
  } catch (error) {
    await stop()
    throw error
  }
}
