import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { pino } from 'pino'
import { expect } from 'vitest'
import { stringify } from 'yaml'
import type { ActionView } from '../../src/contract/actions.ts'
import { createToken } from '../../src/identity/tokens.ts'
import { type Node, serve } from '../../src/serve.ts'
import { yesonce } from './cli.ts'
import { type DatabaseKind, sqlite, type TestDatabase } from './databases.ts'
import { freePort } from './upstream.ts'

// biome-ignore lint/suspicious/noExplicitAny: tests reach into configurations and answers freely
type Loose = any

export const TEAM = {
  people: {
    dana: { email: 'dana@example.com', roles: ['support'], manager: 'omar' },
    omar: { email: 'omar@example.com', roles: ['finance', 'admin'] },
    ines: { email: 'ines@example.com', roles: ['finance'] },
    audrey: { email: 'audrey@example.com', roles: ['auditor'] },
  },
  agents: { bot: { owner: 'dana', tools: ['*'] } },
}

export const post = (url: string, approval: string, more: object = {}) => ({
  http: { method: 'POST', url },
  approval,
  reason: 'For the test.',
  ...more,
})

/** A real gateway in this process, on a new database, with a token for each person and agent. */
export class TestGateway {
  tokens: Record<string, string> = {}
  /** Log lines. */
  log: string[] = []
  /** Milliseconds by which the gateway's clock runs ahead. */
  ahead = 0
  folder = mkdtempSync(join(tmpdir(), 'yesonce-'))
  file = join(this.folder, 'yesonce.yaml')
  config: Loose
  env: NodeJS.ProcessEnv = {}
  url = ''
  node!: Node
  database: TestDatabase | undefined

  /** `config` is laid over `TEAM`. */
  static async start(config: object, options: { on?: DatabaseKind; env?: NodeJS.ProcessEnv } = {}) {
    const test = new TestGateway()
    test.database = await (options.on ?? sqlite).create()
    test.env = options.env ?? {}
    await test
      .#serveAnew({ ...structuredClone(TEAM), ...config, database: test.database.location })
      .catch(async (error) => {
        await test.stop()
        throw error
      })
    for (const name of Object.keys({ ...test.config.people, ...test.config.agents })) {
      test.tokens[name] = await createToken(test.gateway, name)
    }
    return test
  }

  /** Another node on the same PostgreSQL database. */
  async sibling() {
    const other = Object.assign(new TestGateway(), { tokens: this.tokens, env: this.env, ahead: this.ahead })
    other.file = join(this.folder, `${basename(other.folder)}.yaml`)
    await other.#serveAnew({ ...structuredClone(this.config), listen: undefined })
    return other
  }

  async #serveAnew(config: Loose) {
    this.config = { ...config, listen: config.listen ?? `127.0.0.1:${await freePort()}` }
    this.url = `http://${this.config.listen}`
    await this.serve()
  }

  get gateway() {
    return this.node.gateway
  }

  async serve() {
    writeFileSync(this.file, stringify(this.config, { aliasDuplicateObjects: false }))
    const log = pino({}, { write: (line) => this.log.push(line) })
    this.node = await serve(this.file, {
      log,
      env: { ...process.env, ...this.env },
      clock: () => Date.now() + this.ahead,
    })
  }

  async restart() {
    await this.node.stop()
    await this.serve()
  }

  async reload(change: (config: Loose) => void) {
    change(this.config)
    writeFileSync(this.file, stringify(this.config, { aliasDuplicateObjects: false }))
    await this.node.reload()
  }

  async stop() {
    await this.node?.stop()
    await this.database?.drop()
    rmSync(this.folder, { recursive: true, force: true })
  }

  /** `who` is a name or a token. A string body is sent as it stands. */
  async send(
    who: string | undefined,
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ) {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        'content-type': 'application/json',
        ...(who && { authorization: `Bearer ${this.tokens[who] ?? who}` }),
        ...headers,
      },
      body: typeof body === 'string' || body instanceof Buffer ? body : JSON.stringify(body),
    })
    const text = await response.text()
    const isJson = /^application\/(problem\+)?json\b/.test(response.headers.get('content-type') ?? '')
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: (isJson ? JSON.parse(text) : undefined) as Loose,
    }
  }

  get(who: string, path: string) {
    return this.send(who, 'GET', path)
  }

  post(who: string, path: string, body: unknown = {}, headers?: Record<string, string>) {
    return this.send(who, 'POST', path, body, headers)
  }

  async propose(tool: string, args: object = {}, more: object = {}, key?: string): Promise<ActionView> {
    const reply = await this.post(
      'bot',
      '/v1/actions',
      { tool, arguments: args, ...more },
      key ? { 'idempotency-key': key } : {},
    )
    expect(reply.status, reply.text).toBeLessThan(300)
    return reply.body
  }

  decide(who: string, action: Pick<ActionView, 'action_id' | 'digest'>, type = 'approve', more: object = {}) {
    return this.post(who, `/v1/actions/${action.action_id}/decisions`, {
      type,
      digest: action.digest,
      ...more,
    })
  }

  /** The action as its agent reads it, after waiting up to `wait` seconds for it to settle. */
  async read(action: Pick<ActionView, 'action_id'>, wait = 0): Promise<ActionView> {
    const reply = await this.get('bot', `/v1/actions/${action.action_id}?wait=${wait}`)
    expect(reply.status, reply.text).toBe(200)
    return reply.body
  }

  settled(action: Pick<ActionView, 'action_id'>) {
    return this.read(action, 40)
  }

  /** The stored audit entries of one action, or all. */
  entries(action?: Pick<ActionView, 'action_id'>) {
    const all = this.gateway.store.db.selectFrom('entries').selectAll().orderBy('seq')
    return (action ? all.where('action_id', '=', action.action_id) : all).execute()
  }

  /** The built command on this gateway's configuration, as `who` where it speaks REST. */
  cli(args: string[], who?: string, input?: string) {
    const env = { ...this.env, YESONCE_URL: this.url, YESONCE_TOKEN: who && this.tokens[who] }
    return yesonce([...args, '--config', this.file], { env, input })
  }
}
