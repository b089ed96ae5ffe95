import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

/** The built command. YESONCE_BIN names another build, such as one with a planted bug. */
export const BIN = process.env.YESONCE_BIN ?? fileURLToPath(new URL('../dist/yesonce.js', import.meta.url))

export async function yesonce(config: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, [BIN, ...args, '--config', config])).stdout.trim()
}

const handedOut = new Set<number>()

/** `wanted` if it is free, or else a port below those that the system hands to outgoing connections. */
export async function freePort(wanted?: number): Promise<number> {
  for (let port = wanted ?? randomInt(20_000, 32_000); ; port = randomInt(20_000, 32_000)) {
    if (handedOut.has(port)) continue
    handedOut.add(port)
    const probe = createServer()
    if (!(await once(probe.listen(port, '127.0.0.1'), 'listening').catch(() => undefined))) continue
    await once(probe.close(), 'close')
    return port
  }
}

export function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null
}

export async function stopProcess(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  if (!isRunning(child)) return
  child.kill(signal)
  await once(child, 'exit')
}

export async function isReady(url: string): Promise<boolean> {
  const response = await fetch(`${url}/healthz`, { signal: AbortSignal.timeout(5000) }).catch(() => undefined)
  await response?.body?.cancel()
  return response?.ok === true
}

/** A Node process that ends with this one. Resolves once `url` answers, or the process has exited. */
export async function startServer(
  args: string[],
  url: string,
  env: NodeJS.ProcessEnv = {},
  output: number | 'ignore' = 'ignore',
): Promise<ChildProcess> {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', output, output === 'ignore' ? 'inherit' : output, 'ipc'],
  })
  const kill = (): boolean => child.kill('SIGKILL')
  process.once('exit', kill)
  child.once('exit', () => process.off('exit', kill))
  const deadline = Date.now() + 120_000
  while (isRunning(child) && !(await isReady(url))) {
    if (Date.now() > deadline) throw new Error(`${url} did not become ready.`)
    await sleep(40)
  }
  return child
}
