import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { Authenticator } from './authenticator.ts'
import { logged, MINUTE, Visitor } from './visitor.ts'

const wire = {
  caller: true,
  approval: 'before_call',
  reason: 'Money.',
  approvers: { role: 'finance' },
  require: 'passkey',
  expires_in: '1h',
}

describe.each(databases)('passkeys on $name', (on) => {
  let gate: TestGateway
  let omar: Visitor
  let key: Awaited<ReturnType<Visitor['addPasskey']>>
  beforeEach(async () => {
    gate = await TestGateway.start({ tools: { wire } }, { on })
    omar = await Visitor.invited(gate, 'omar')
    key = await omar.addPasskey()
  })
  afterEach(() => gate.stop())

  test('a passkey signs in once for each challenge', async () => {
    const phone = new Visitor(gate)
    const assertion = key.get(await phone.options('/v1/sign-in/passkey'))
    const reply = await phone.post('/v1/sign-in/passkey', { assertion })
    expect(reply.body).toMatchObject({ me: { name: 'omar', can_sign_approvals: true }, enrolment: null })
    expect((await new Visitor(gate).post('/v1/sign-in/passkey', { assertion })).status).toBe(401)
    expect(await logged(gate, 'sign_in.refused')).toMatchObject([{ method: 'passkey' }])
    expect((await new Visitor(gate).signIn(new Authenticator(key.origin))).status).toBe(401)
  })

  test('a copy of a key that counts is noticed', async () => {
    key.counter = 5
    expect((await omar.signIn(key)).status).toBe(200)
    key.counter = 5
    expect((await omar.signIn(key)).body.detail).toContain('counter went back')
  })

  test('only a fresh signature over this action and digest, by your own key at this site, approves', async () => {
    const [action, other] = [await gate.propose('wire', { to: 'a' }), await gate.propose('wire', { to: 'b' })]
    const ines = await Visitor.invited(gate, 'ines')
    const like = (change: object) => Object.assign(new Authenticator(key.origin), key, change)
    const homemade = `yesonce approve ${action.action_id} ${action.digest} ${Date.now() + 6 * MINUTE} a.b`
    const stale = await omar.sign(key, action)
    gate.ahead = 6 * MINUTE
    const bad = {
      none: undefined,
      stale,
      'another action': await omar.sign(key, other),
      'another digest': await omar.sign(key, { ...action, digest: other.digest }),
      'a sign-in': key.get(await omar.options('/v1/sign-in/passkey')),
      'a challenge of its own': key.get({ challenge: Buffer.from(homemade).toString('base64url') }),
      "a colleague's key": await ines.sign(await ines.addPasskey(), action),
      'another private key': await omar.sign(like({ keys: new Authenticator('').keys }), action),
      'another site': await omar.sign(like({ origin: 'http://localhost:1' }), action),
      'no PIN or fingerprint': await omar.sign(like({ verifies: false }), action),
      rubbish: { id: key.id, response: { clientDataJSON: 'AA', authenticatorData: 'AA', signature: 'AA' } },
    }
    for (const [name, passkey] of Object.entries(bad))
      expect((await omar.approve(action, passkey)).body.code, name).toBe('passkey_required')
    expect((await omar.approve(action, { id: 7 })).body.code).toBe('invalid_request')
    expect((await gate.decide('omar', action)).body.code).toBe('passkey_required')
    expect((await gate.read(action)).status).toBe('pending_approval')
    expect(await logged(gate, 'decision.refused')).toHaveLength(Object.keys(bad).length + 1)

    const assertion = await omar.sign(key, action)
    expect((await omar.approve(action, assertion)).body.status).toBe('approved')
    expect(await logged(gate, 'action.approved')).toMatchObject([
      { passkey: { passkey_id: key.view.passkey_id, assertion } },
    ])
  })

  test("a stolen cookie, even an invitation's, a mailed link or a token enrols nothing that approves", async () => {
    const invited = await Visitor.invited(gate, 'omar')
    const action = await gate.propose('wire')
    for (const thief of [invited.copy(), await Visitor.invited(gate, 'omar', 'email')]) {
      const planted = await thief.addPasskey()
      expect(planted.view.may_approve).toBe(false)
      expect((await thief.approve(action, await thief.sign(planted, action))).body.code).toBe(
        'passkey_required',
      )
      const assertion = planted.get(await thief.options('/v1/passkeys/vouch'))
      expect((await thief.post('/v1/passkeys/vouch', { assertion })).status).toBe(403)
      expect((await thief.signIn(planted)).body.enrolment).toBeNull()
    }
    const { enrolment } = await Visitor.invited(gate, 'ines')
    expect((await omar.post('/v1/passkeys/options', { enrolment })).status).toBe(403)
    expect((await gate.post('omar', '/v1/passkeys/options')).status).toBe(403)
    expect((await gate.send('omar', 'DELETE', `/v1/passkeys/${key.view.passkey_id}`, {})).status).toBe(403)
  })

  test('a passkey that may approve vouches for one more, within 15 minutes', async () => {
    const vouch = async () => {
      const assertion = key.get(await omar.options('/v1/passkeys/vouch'))
      return (await omar.post('/v1/passkeys/vouch', { assertion })).body.enrolment
    }
    const late = await vouch()
    gate.ahead = 15 * MINUTE
    expect((await omar.post('/v1/passkeys/options', { enrolment: late })).status).toBe(403)
    expect((await omar.post('/v1/passkeys/options')).body.detail).toContain('sign in again')
    const enrolment = await vouch()
    omar.enrolment = enrolment
    const second = await omar.addPasskey()
    expect((await omar.post('/v1/passkeys/options', { enrolment })).status).toBe(403)
    const action = await gate.propose('wire')
    expect((await omar.approve(action, await omar.sign(second, action))).body.status).toBe('approved')
    expect((await logged(gate, 'passkey.added')).map(({ vouched_by }) => vouched_by)).toEqual([
      'operator',
      key.view.passkey_id,
    ])
  })

  test("a new key is refused if it takes another's id, skips verification or brings an attestation", async () => {
    const ines = await Visitor.invited(gate, 'ines')
    const add = async (change: object, format?: string) => {
      const made = Object.assign(new Authenticator(key.origin), change)
      const credential = made.create(await ines.options('/v1/passkeys'), format)
      return (await ines.post('/v1/passkeys', { credential })).body.detail
    }
    expect(await add({ id: key.id })).toContain('added already')
    expect(await add({ verifies: false })).toContain('verification')
    expect(await add({}, 'android-key')).toContain('attestation')
    expect((await ines.send('GET', '/v1/passkeys')).body.passkeys).toEqual([])
  })

  test('removing a passkey ends the sessions that it opened', async () => {
    const { passkey_id } = key.view
    const lost = new Visitor(gate)
    await lost.signIn(key)
    const ines = await Visitor.invited(gate, 'ines')
    expect((await ines.send('DELETE', `/v1/passkeys/${passkey_id}`, {})).status).toBe(404)
    expect((await gate.cli(['passkey', 'list'])).stdout).toMatch(new RegExp(`^${passkey_id} +omar +yes`, 'm'))
    expect((await gate.cli(['passkey', 'remove', passkey_id])).code).toBe(0)
    expect([await lost.name(), (await lost.signIn(key)).status, await omar.name()]).toEqual([
      undefined,
      401,
      'omar',
    ])

    const own = await ines.addPasskey()
    await ines.signIn(own)
    expect((await ines.send('DELETE', `/v1/passkeys/${own.view.passkey_id}`, {})).status).toBe(200)
    expect((await ines.send('GET', '/v1/me')).body).toMatchObject({ name: 'ines', can_sign_approvals: false })
  })

  test('an address where browsers allow no passkeys says so', async () => {
    for (const public_url of ['http://127.0.0.1:7400', 'http://approvals.example.com']) {
      await gate.reload((config) => Object.assign(config, { public_url }))
      expect((await omar.send('GET', '/v1/sign-in')).body.passkey).toBe(false)
      expect((await omar.post('/v1/sign-in/passkey/options')).body.detail).toContain('Set public_url')
    }
  })
})
