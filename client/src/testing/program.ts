import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { backOff } from '../backoff.ts'
import { YesonceError } from '../errors.ts'

/** The installed `yesonce` command, bound to one configuration. */
export class Program {
  readonly #command: [string, ...string[]]
  readonly #config: string
  readonly #env: NodeJS.ProcessEnv

  constructor(config: string, script: string | undefined, env: NodeJS.ProcessEnv | undefined) {
    const found = script ?? process.env.YESONCE_BIN ?? installedScript()
    this.#command = found ? [process.execPath, found] : ['yesonce']
    this.#config = config
    this.#env = { ...process.env, ...env }
  }

  async run(...args: string[]): Promise<string> {
    const [file, ...rest] = this.#line(args)
    try {
      return (await promisify(execFile)(file, rest, { env: this.#env, maxBuffer: 2 ** 28 })).stdout.trim()
    } catch (error) {
      throw explained(error as NodeJS.ErrnoException)
    }
  }

  /** Resolves once the gateway is ready at `url`. */
  async serve(url: string): Promise<ChildProcess> {
    const [file, ...rest] = this.#line(['serve'])
    const child = spawn(file, rest, { env: this.#env, stdio: ['ignore', 'ignore', 'pipe'] })
    let errors = ''
    let closed = false
    child.stderr.on('data', (chunk) => {
      errors = (errors + chunk).slice(-10_000)
    })
    const kill = (): boolean => child.kill('SIGKILL')
    process.on('exit', kill)
    child.on('close', () => {
      closed = true
      process.off('exit', kill)
    })
    await once(child, 'spawn').catch((error) => Promise.reject(explained(error)))
    for (let attempt = 0; !(await isReady(url)); attempt++) {
      if (closed) throw new YesonceError('misconfigured', `The gateway did not start.\n${errors}`)
      await backOff(attempt, 200)
    }
    return child
  }

  #line(args: string[]): [string, ...string[]] {
    return [...this.#command, ...args, '--config', this.#config]
  }
}

/** Below the ports that the system hands to outgoing connections, one of which could take it before a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(11_000, 20_000)
    const server = createServer().listen(port, '127.0.0.1')
    const error = await once(server, 'listening').then(
      () => undefined,
      (cause: NodeJS.ErrnoException) => cause,
    )
    if (error?.code === 'EADDRINUSE') continue
    if (error) throw error
    await once(server.close(), 'close')
    return port
  }
}

function isReady(url: string): Promise<boolean> {
  return fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  )
}

function installedScript(): string | undefined {
  try {
    return createRequire(join(process.cwd(), 'package.json')).resolve('yesonce/dist/yesonce.js')
  } catch {
    return undefined
  }
}

function explained(error: NodeJS.ErrnoException): Error {
  if (error.code !== 'ENOENT') return error
  const fix = 'Install the yesonce package, or set YESONCE_BIN to its dist/yesonce.js.'
  return new YesonceError('misconfigured', `The gateway is not installed. ${fix}`)
}
