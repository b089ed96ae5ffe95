import { parseSetCookie } from 'cookie'
import { expect } from 'vitest'
import type { ActionView } from '../../src/contract/actions.ts'
import { createSignInLink } from '../../src/identity/links.ts'
import type { TestGateway } from '../support/gateway.ts'
import { Authenticator } from './authenticator.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE

export const tokenIn = (link: string) => new URL(link).hash.slice(1)

export class Jar extends Map<string, string> {
  keep(headers: Headers) {
    for (const { name, value } of headers.getSetCookie().map((header) => parseSetCookie(header))) {
      if (value) this.set(name, encodeURIComponent(value))
      else this.delete(name)
    }
  }

  get header() {
    return [...this].map((pair) => pair.join('=')).join('; ')
  }
}

/** The inbox's page in a browser, as the gateway sees it. */
export class Visitor {
  gate: TestGateway
  jar = new Jar()
  enrolment: string | undefined

  constructor(gate: TestGateway) {
    this.gate = gate
  }

  static async invited(gate: TestGateway, name: string, source?: 'email') {
    const visitor = new Visitor(gate)
    const token = tokenIn(await createSignInLink(gate.gateway, name, source))
    const reply = await visitor.post('/v1/sign-in/link', { token })
    expect(reply.status, reply.text).toBe(200)
    visitor.enrolment = reply.body.enrolment ?? undefined
    return visitor
  }

  /** Someone who has only the cookie. */
  copy(gate = this.gate) {
    return Object.assign(new Visitor(gate), { jar: new Jar(this.jar) })
  }

  async send(
    method: string,
    path: string,
    body?: unknown,
    headers: object = { 'sec-fetch-site': 'same-origin' },
  ) {
    const reply = await this.gate.send(undefined, method, path, body, { cookie: this.jar.header, ...headers })
    this.jar.keep(reply.headers)
    return reply
  }

  post(path: string, body: unknown = {}, headers?: object) {
    return this.send('POST', path, body, headers)
  }

  async name(): Promise<string | undefined> {
    return (await this.send('GET', '/v1/me')).body.name
  }

  async options(path: string, body: object = {}) {
    const reply = await this.post(`${path}/options`, body)
    expect(reply.status, reply.text).toBe(200)
    return reply.body
  }

  async addPasskey() {
    const { enrolment } = this
    this.enrolment = undefined
    const key = new Authenticator(this.gate.gateway.loaded.publicUrl)
    const credential = key.create(await this.options('/v1/passkeys', { enrolment }))
    const reply = await this.post('/v1/passkeys', { credential, enrolment })
    expect(reply.status, reply.text).toBe(200)
    return Object.assign(key, { view: reply.body })
  }

  async signIn(key: Authenticator) {
    return this.post('/v1/sign-in/passkey', { assertion: key.get(await this.options('/v1/sign-in/passkey')) })
  }

  async sign(key: Authenticator, { action_id, digest }: ActionView) {
    return key.get(await this.options(`/v1/actions/${action_id}/passkey`, { digest }))
  }

  approve({ action_id, digest }: ActionView, passkey?: object) {
    return this.post(`/v1/actions/${action_id}/decisions`, { type: 'approve', digest, passkey })
  }
}

export async function logged(gate: TestGateway, type: string) {
  const entries = (await gate.entries()).filter((entry) => entry.type === type)
  return entries.map(({ actor, facts }) => ({ actor, ...JSON.parse(facts) }))
}

/** Every row of every table, as text. */
export async function dump({ gateway: { store } }: TestGateway) {
  const listing =
    store.database.name === 'sqlite'
      ? "select name from sqlite_master where type = 'table'"
      : "select tablename as name from pg_tables where schemaname = 'public'"
  const { reader } = store.database
  const tables = (await reader.query<{ name: string }>(listing)).rows
  return JSON.stringify(await Promise.all(tables.map(({ name }) => reader.query(`select * from "${name}"`))))
}
