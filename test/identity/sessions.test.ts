import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { dump, HOUR, logged, MINUTE, tokenIn, Visitor } from './visitor.ts'

describe.each(databases)('links and sessions on $name', (on) => {
  let gate: TestGateway
  beforeEach(async () => {
    gate = await TestGateway.start(
      { tools: { pay: { caller: true, approval: 'before_call', reason: 'Money.' } } },
      { on },
    )
  })
  afterEach(() => gate.stop())
  const use = (link: string, headers?: object) =>
    new Visitor(gate).post('/v1/sign-in/link', { token: tokenIn(link) }, headers)
  const invite = (source?: 'email') => createSignInLink(gate.gateway, 'dana', source)

  test('fetching an invitation uses up nothing, and of many who race to use it one gets in', async () => {
    const { stdout } = await gate.cli(['invite', 'dana'])
    expect(stdout).toMatch(/^http:\/\/localhost:\d+\/sign-in#[\w-]+\n$/)
    const link = stdout.trim()
    for (const method of ['GET', 'HEAD']) {
      for (const path of ['/sign-in', '/v1/sign-in/link'])
        expect(
          (await fetch(`${gate.url}${path}?token=${tokenIn(link)}`, { method })).headers.getSetCookie(),
        ).toEqual([])
    }
    const replies = await Promise.all(Array.from({ length: 8 }, () => use(link)))
    expect(replies.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(401)])
    expect(await logged(gate, 'sign_in.succeeded')).toMatchObject([{ actor: 'dana', method: 'invitation' }])
  })

  test('no link, cookie or enrolment rests in the database, and none passes for another', async () => {
    const link = await invite()
    const dana = await Visitor.invited(gate, 'dana')
    const secrets = [tokenIn(link), dana.enrolment, ...dana.jar.values()] as string[]
    const stored = await dump(gate)
    for (const secret of secrets) {
      expect(stored).not.toContain(secret)
      expect((await gate.get(secret, '/v1/me')).status).toBe(401)
    }
    for (const secret of [...secrets.slice(1), gate.tokens.dana])
      expect((await use(`http://x/#${secret}`)).status).toBe(401)
  })

  test('links and sessions expire', async () => {
    const [mailed, early, late] = [await invite('email'), await invite(), await invite()]
    const dana = await Visitor.invited(gate, 'dana')
    gate.ahead = 15 * MINUTE
    expect([(await use(mailed)).status, (await use(early)).status, await dana.name()]).toEqual([
      401,
      200,
      'dana',
    ])
    gate.ahead = 12 * HOUR
    expect(await dana.name()).toBeUndefined()
    gate.ahead = 24 * HOUR
    expect((await use(late)).status).toBe(401)
  })

  test('the cookie is hidden from scripts, and over https bound to the host', async () => {
    const cookie = async () => (await use(await invite())).headers.get('set-cookie')
    expect(await cookie()).toMatch(
      /^yesonce_session_\d+=[\w-]+; Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/,
    )
    await gate.reload((config) => Object.assign(config, { public_url: 'https://approvals.example.com' }))
    expect(await cookie()).toMatch(/^__Host-yesonce_session=.*; HttpOnly; Secure; SameSite=Lax$/)
  })

  test("another site's page can neither decide with the cookie nor sign the browser in", async () => {
    const dana = await Visitor.invited(gate, 'dana')
    const { action_id, digest } = await gate.propose('pay')
    const reject = (headers: object) =>
      dana.post(`/v1/actions/${action_id}/decisions`, { type: 'reject', digest }, headers)
    const origin = gate.gateway.loaded.publicUrl
    const link = await invite()
    for (const headers of [
      { 'sec-fetch-site': 'cross-site', origin },
      { 'sec-fetch-site': 'same-site' },
      { origin: 'http://localhost:1' },
      { origin: 'null' },
    ]) {
      expect([(await reject(headers)).status, (await use(link, headers)).status]).toEqual([403, 403])
    }
    expect((await reject({})).status).toBe(403)
    expect((await reject({ origin })).body.status).toBe('rejected')
    expect(await logged(gate, 'action.rejected')).toMatchObject([{ actor: 'dana', via: 'session' }])
    expect((await use(link, {})).status).toBe(200)
  })

  test('signing out ends the session itself, or all of them', async () => {
    const [laptop, phone, tablet] = [
      await Visitor.invited(gate, 'dana'),
      await Visitor.invited(gate, 'dana'),
      await Visitor.invited(gate, 'dana'),
    ]
    const omar = await Visitor.invited(gate, 'omar')
    const copy = laptop.copy()
    await laptop.post('/v1/sign-out')
    expect([laptop.jar.size, await copy.name(), await tablet.name()]).toEqual([0, undefined, 'dana'])
    const link = await invite()
    await phone.post('/v1/sign-out', { everywhere: true })
    expect([await tablet.name(), (await use(link)).status, await omar.name()]).toEqual([
      undefined,
      401,
      'omar',
    ])
    expect((await gate.cli(['sign-out', 'omar'])).stdout).toContain('ended: 1')
    expect(await omar.name()).toBeUndefined()
  })

  test('refusals are limited for each client behind a proxy, lock nobody out and do not grow the log', async () => {
    const from = (forwarded: string, link = 'http://x/#wrong') => use(link, { 'x-forwarded-for': forwarded })
    const before = (await gate.entries()).length
    for (let count = 0; count < 20; count++)
      expect((await from(`198.51.100.${count}, 192.0.2.1`)).status).toBe(401)
    const limited = await from('192.0.2.1')
    expect(limited.body.code).toBe('too_many')
    expect(Number(limited.headers.get('retry-after'))).toBeGreaterThan(0)
    expect((await from('192.0.2.2')).status).toBe(401)
    expect(await gate.entries()).toHaveLength(before)
    expect((await from('192.0.2.1', await invite())).status).toBe(200)
  })

  test('a broken cookie or body gets a plain refusal', async () => {
    const [name] = (await Visitor.invited(gate, 'dana')).jar.keys()
    for (const cookie of [`${name}=%zz%00`, `${name}=`, ';;=;', `${name}="`])
      expect((await gate.send(undefined, 'GET', '/v1/me', undefined, { cookie })).status).toBe(401)
    for (const body of [{}, { token: 7 }, { token: 'x'.repeat(5000) }, '{'])
      expect((await new Visitor(gate).post('/v1/sign-in/link', body)).status).toBe(400)
  })
})
