import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Yesonce } from '../client.ts'
import { hasCode } from '../errors.ts'
import type { Action, Decision } from '../types.ts'
import { freePort, Program } from './program.ts'

/** Sees each waiting action once, and again after an edit. Returning nothing leaves it waiting. */
export type Reviewer = (action: Action) => Decision | undefined | Promise<Decision | undefined>

export interface TestGatewayOptions {
  /** As in yesonce.yaml: an object or YAML text. `listen` and `database` are replaced. */
  config: object | string
  /** Scripted people, by name. They acknowledge every flag on a card. */
  reviewers?: Record<string, Reviewer>
  /** Added to the gateway's environment, for its secrets. */
  env?: Record<string, string>
  /** The gateway's script. Default: `YESONCE_BIN`, the installed package, or `yesonce` on PATH. */
  bin?: string
}

/** Starts the real gateway on a free loopback port, with a database in a temporary folder. */
export async function startGateway(options: TestGatewayOptions): Promise<TestGateway> {
  const folder = await mkdtemp(join(tmpdir(), 'yesonce-'))
  const listen = `127.0.0.1:${await freePort()}`
  const file = join(folder, 'yesonce.yaml')
  const gateway = new TestGateway(`http://${listen}`, folder, new Program(file, options.bin, options.env))
  try {
    await writeFile(file, configText(options.config, listen))
    await gateway.start()
    for (const [name, reviewer] of Object.entries(options.reviewers ?? {}))
      await gateway.review(name, reviewer)
    return gateway
  } catch (error) {
    await gateway.stop()
    throw error
  }
}

class TestGateway {
  readonly url: string
  readonly folder: string
  readonly #program: Program
  readonly #tokens = new Map<string, Promise<string>>()
  readonly #stopping = new AbortController()
  readonly #reviews: Promise<void>[] = []
  readonly #failures: unknown[] = []
  #server: ChildProcess | undefined

  constructor(url: string, folder: string, program: Program) {
    this.url = url
    this.folder = folder
    this.#program = program
  }

  /** Runs a `yesonce` command against this gateway's configuration, and gives what it printed. */
  cli(...args: string[]): Promise<string> {
    return this.#program.run(...args)
  }

  token(name: string): Promise<string> {
    const token = this.#tokens.get(name) ?? this.cli('token', 'create', name)
    this.#tokens.set(name, token)
    return token
  }

  /** A client for one of the configuration's agents or people. */
  async client(name: string): Promise<Yesonce> {
    return new Yesonce({ url: this.url, token: await this.token(name) })
  }

  /** The variables that point another process at this gateway. */
  async env(name: string): Promise<{ YESONCE_URL: string; YESONCE_TOKEN: string }> {
    return { YESONCE_URL: this.url, YESONCE_TOKEN: await this.token(name) }
  }

  /** Decides as a person who has read the card and acknowledged its flags. */
  async decide(name: string, action: Action, decision: Decision): Promise<Action> {
    const person = await this.client(name)
    const { flags } = await person.card(action)
    return person.decide(action, { acknowledged: flags.map(({ id }) => id), ...decision })
  }

  /** Adds a scripted reviewer. `stop` throws what the script, or a decision of its, threw. */
  async review(name: string, reviewer: Reviewer): Promise<void> {
    const person = await this.client(name)
    const { signal } = this.#stopping
    const seen = new Set<string>()
    const fail = (error: unknown): void => {
      if (signal.aborted || hasCode(error, 'not_pending', 'digest_mismatch')) return
      person.transport.onError(error)
      this.#failures.push(error)
    }
    const consider = async (id: string): Promise<void> => {
      const { action, you } = await person.card(id, { signal })
      if (!you.can_decide || seen.has(action.digest)) return
      seen.add(action.digest)
      const decision = await reviewer(action)
      if (decision) await this.decide(name, action, decision)
    }
    const follow = async (): Promise<void> => {
      for await (const { status, action_id } of person.events({ after: 0, signal })) {
        if (status === 'pending_approval') void consider(action_id).catch(fail)
      }
    }
    this.#reviews.push(follow().catch(fail))
  }

  /** Starts the gateway again after `kill`, on the same port and database. */
  async start(): Promise<void> {
    this.#server ??= await this.#program.serve(this.url)
  }

  /** Ends the gateway as a crash would. */
  async kill(): Promise<void> {
    const server = this.#server
    this.#server = undefined
    if (server?.kill('SIGKILL')) await once(server, 'exit')
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    await Promise.all([...this.#reviews, this.kill()])
    await rm(this.folder, { recursive: true, force: true })
    if (this.#failures.length > 0) throw this.#failures[0]
  }
}

export type { TestGateway }

/** A test never touches the port or the database that the real configuration names. */
function configText(config: object | string, listen: string): string {
  if (typeof config !== 'string') return JSON.stringify({ ...config, listen, database: undefined })
  const rest = config
    .replace(/^\uFEFF/, '')
    .replace(/^["']?(listen|database)["']?\s*:.*(\r?\n[ \t]+\S.*)*/gm, '')
  return `${rest}\nlisten: ${listen}\n`
}
