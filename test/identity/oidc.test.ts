import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { createToken } from '../../src/identity/tokens.ts'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { CLIENT_SECRET, follow, LIKE_ENTRA, LIKE_OKTA, logIn, startProvider } from './provider.ts'
import { dump, HOUR, logged, Visitor } from './visitor.ts'

// The provider warns, at each start, that it is set up for development.
vi.spyOn(console, 'warn').mockImplementation(() => {})

const KIM = 'kim+work@example.com'
const verified = (email: string, ...groups: string[]) => ({ email, email_verified: true, groups })

describe.each(databases)('single sign-on on $name', (on) => {
  async function start(dialect = LIKE_OKTA, more = {}) {
    const gate = await TestGateway.start(
      { secrets: { sso: { env: 'SSO' } } },
      { on, env: { SSO: CLIENT_SECRET } },
    )
    onTestFinished(() => gate.stop())
    const { publicUrl } = gate.gateway.loaded
    const provider = await startProvider(publicUrl, dialect)
    onTestFinished(async () => void (await provider.stop()))
    const roles = { Treasury: ['treasury'], Admins: ['admin'] }
    const oidc = {
      issuer: provider.issuer,
      client_id: 'yesonce',
      client_secret: 'secret:sso',
      roles,
      ...more,
    }
    const pay = { caller: true, approval: 'before_call', reason: 'Money.', approvers: { role: 'treasury' } }
    await gate.reload((config) => Object.assign(config, { oidc, tools: { pay } }))

    const signIn = async (subject: string, claims: object, next = '/') => {
      provider.accounts[subject] = claims
      const visitor = new Visitor(gate)
      const there = await follow(visitor, `/v1/sign-in/oidc?${new URLSearchParams({ next })}`)
      const end = await follow(visitor, await logIn(there, subject))
      return Object.assign(visitor, { end: end.replace(publicUrl, '') })
    }
    return { gate, provider, signIn }
  }
  const rolesOf = async (visitor: Visitor) => (await visitor.send('GET', '/v1/me')).body.roles

  test("a verified address signs in as the file's person, with the file's roles", async () => {
    const { gate, signIn } = await start()
    const dana = await signIn('1', verified('Dana@Example.com', 'Admins'), '/actions/a?b=c%20d')
    expect([dana.end, await dana.name(), await rolesOf(dana)]).toEqual([
      '/actions/a?b=c%20d',
      'dana',
      ['support'],
    ])
    expect(await logged(gate, 'sign_in.succeeded')).toMatchObject([{ actor: 'dana', method: 'oidc' }])
    expect((await dana.addPasskey()).view.may_approve).toBe(false)
    for (const next of [
      '//example.com/',
      'https://example.com',
      '/\\example.com',
      'javascript:1',
      'http://[',
    ])
      expect((await signIn('1', verified('dana@example.com'), next)).end, next).toBe('/')
  })

  test('an unverified address, or one with no entry and no group, gets nowhere', async () => {
    const { gate, signIn } = await start()
    for (const [claims, error] of [
      [{ email: 'omar@example.com', email_verified: false }, 'unverified'],
      [{ email: 'omar@example.com' }, 'unverified'],
      [verified(KIM, 'Others', 'constructor'), 'unknown'],
    ] as const) {
      const visitor = await signIn('1', claims)
      expect([visitor.end, await visitor.name()]).toEqual([`/sign-in?error=${error}`, undefined])
    }
    expect(await logged(gate, 'sign_in.refused')).toMatchObject([{ reason: 'unknown' }])
  })

  test("Entra's claims work: xms_edov, app roles and no groups scope", async () => {
    const { signIn } = await start(LIKE_ENTRA, { groups_claim: 'roles', client_auth: 'basic' })
    expect(await rolesOf(await signIn('1', { email: KIM, xms_edov: true, roles: ['Treasury'] }))).toEqual([
      'treasury',
    ])
    expect((await signIn('2', { email: 'omar@example.com', xms_edov: false })).end).toContain('unverified')
  })

  test("the provider's answer works once, in the browser that asked", async () => {
    const { gate, provider } = await start()
    provider.accounts.dana = verified('dana@example.com')
    const [asker, other] = [new Visitor(gate), new Visitor(gate)]
    const callback = await logIn(await follow(asker, '/v1/sign-in/oidc'), 'dana')
    expect(await follow(other, callback)).toContain('error=interrupted')
    await follow(other, '/v1/sign-in/oidc')
    expect(await follow(other, callback)).toContain('error=interrupted')
    const again = asker.copy()
    await follow(asker, callback)
    expect(await follow(again, callback)).toContain('error=failed')
    expect([await asker.name(), await other.name(), await again.name()]).toEqual([
      'dana',
      undefined,
      undefined,
    ])
    expect(gate.log.join() + (await dump(gate))).not.toContain(CLIENT_SECRET)
  })

  test('a provider that is down stops only single sign-on', async () => {
    const { gate, provider } = await start()
    await provider.stop()
    expect(await follow(new Visitor(gate), '/v1/sign-in/oidc')).toContain('error=failed')
    expect(gate.log.join()).toContain('ECONNREFUSED')
    expect(await (await Visitor.invited(gate, 'omar')).name()).toBe('omar')
  })

  test('a group gives a vote without an entry, until the last sign-in is too old', async () => {
    const { gate, signIn } = await start()
    const kim = await signIn('1', verified(KIM, 'Treasury', 'Others'))
    const action = await gate.propose('pay')
    expect((await kim.approve(action)).body).toMatchObject({ status: 'approved', decisions: [{ by: KIM }] })
    const token = await createToken(gate.gateway, KIM)
    expect((await new Visitor(gate).signIn(await kim.addPasskey())).body.detail).toContain('single sign-on')
    expect((await gate.get(token, '/v1/me')).status).toBe(200)
    gate.ahead = 7 * 24 * HOUR
    expect((await gate.get(token, '/v1/me')).status).toBe(401)
    const back = await signIn('1', verified(KIM, 'Treasury'))
    expect((await back.send('GET', '/v1/passkeys')).body.passkeys).toHaveLength(1)
  })

  test('someone who has lost their groups stops counting at their next sign-in, votes included', async () => {
    const { gate, signIn } = await start()
    const kim = await signIn('1', verified(KIM, 'Treasury'))
    const action = await gate.propose('pay')
    await kim.approve(action)
    expect((await signIn('1', verified(KIM))).end).toContain('error=unknown')
    expect((await gate.post('bot', `/v1/actions/${action.action_id}/claim`, { arguments: {} })).status).toBe(
      403,
    )
    await signIn('1', verified(KIM, 'Treasury'))
    expect(await kim.name()).toBeUndefined()
  })

  test("a new account under a leaver's address inherits nothing", async () => {
    const { signIn } = await start()
    const leaver = await signIn('1', verified(KIM, 'Treasury'))
    await leaver.addPasskey()
    const heir = await signIn('2', verified(KIM, 'Treasury'))
    expect([await leaver.name(), (await heir.send('GET', '/v1/passkeys')).body.passkeys]).toEqual([
      undefined,
      [],
    ])
  })

  test('one account never holds two names', async () => {
    const { gate, signIn } = await start()
    const before = await signIn('1', verified(KIM, 'Treasury'))
    const after = await signIn('1', verified('kim@example.com', 'Treasury'))
    expect([await before.name(), await after.name()]).toEqual([undefined, 'kim@example.com'])
    await gate.reload((config) => Object.assign(config.people, { kim: { email: 'Kim@example.com' } }))
    expect(await after.name()).toBeUndefined()
    expect(await (await signIn('1', verified('kim@example.com', 'Treasury'))).name()).toBe('kim')
    expect((await signIn('1', verified(KIM, 'Treasury'))).end).toContain('error=unknown')
  })

  test('a change to oidc.roles holds at once', async () => {
    const { gate, signIn } = await start()
    const kim = await signIn('1', verified(KIM, 'Treasury', 'Admins'))
    expect(await rolesOf(kim)).toEqual(['admin', 'treasury'])
    await gate.reload((config) => delete config.oidc.roles.Admins)
    expect(await rolesOf(kim)).toEqual(['treasury'])
    await gate.reload((config) => Object.assign(config, { oidc: undefined, tools: {} }))
    expect(await kim.name()).toBeUndefined()
  })
})
