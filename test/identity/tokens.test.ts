import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import { createToken, revokeToken } from '../../src/identity/tokens.ts'
import { databases } from '../support/databases.ts'
import { TEAM, TestGateway } from '../support/gateway.ts'
import { dump, logged, tokenIn, Visitor } from './visitor.ts'

describe.each(databases)('tokens on $name', (on) => {
  let gate: TestGateway
  beforeEach(async () => {
    gate = await TestGateway.start(
      { tools: { look: { caller: true, approval: 'none', reason: 'Harmless.' } } },
      { on },
    )
  })
  afterEach(() => gate.stop())
  const status = async (who: string, node = gate) => (await node.get(who, '/v1/actions')).status

  test('the commands create, list and revoke a token while the gateway runs', async () => {
    const token = (await gate.cli(['token', 'create', 'bot', '--for', 'ines'])).stdout.trim()
    const action = await gate.post(token, '/v1/actions', { tool: 'look', arguments: {} })
    expect(action.body.requester).toEqual({ name: 'ines', verified: true })
    expect(await dump(gate)).not.toContain(token)

    const { stdout } = await gate.cli(['token', 'list'])
    const id = /^(tok_\w+) +agent +bot +ines /m.exec(stdout)?.[1] as string
    expect((await gate.cli(['token', 'revoke', id])).stdout).toBe(`Revoked ${id}.\n`)
    expect([await status(token), await status('bot')]).toEqual([401, 200])
    expect(await logged(gate, 'token.revoked')).toMatchObject([
      { token_id: id, agent: 'bot', reason: 'asked' },
    ])
    expect(await gate.cli(['token', 'revoke', id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no such token'),
    })
  })

  test('a token is only for someone who exists', async () => {
    await expect(createToken(gate.gateway, 'constructor')).rejects.toThrow('No person or agent is named')
    await expect(createToken(gate.gateway, 'bot', 'nobody')).rejects.toThrow('No person is named "nobody"')
    await expect(createToken(gate.gateway, 'dana', 'omar')).rejects.toThrow("Only an agent's token")
  })

  test.runIf(on.name === 'postgres')('a revocation and a sign-out hold at once on another node', async () => {
    await gate.reload((config) => Object.assign(config, { public_url: gate.gateway.loaded.publicUrl }))
    const other = await gate.sibling()
    try {
      const dana = await Visitor.invited(gate, 'dana')
      const elsewhere = dana.copy(other)
      expect([await status('ines', other), await elsewhere.name()]).toEqual([200, 'dana'])
      await revokeToken(gate.gateway, gate.tokens.ines as string)
      await dana.post('/v1/sign-out')
      expect([await status('ines', other), await elsewhere.name()]).toEqual([401, undefined])
    } finally {
      await other.stop()
    }
  })

  async function belongingsOfInes() {
    const pinned = await createToken(gate.gateway, 'bot', 'ines')
    const ines = await Visitor.invited(gate, 'ines')
    const key = await ines.addPasskey()
    const links = [await createSignInLink(gate.gateway, 'ines'), await createSignInLink(gate.gateway, 'ines')]
    const working = async () => ({
      token: (await status('ines')) === 200,
      pinned: (await status(pinned)) === 200,
      session: (await ines.name()) === 'ines',
      passkey: (await new Visitor(gate).signIn(key)).status === 200,
      link:
        (await new Visitor(gate).post('/v1/sign-in/link', { token: tokenIn(links.pop() as string) }))
          .status === 200,
    })
    expect(Object.values(await working())).not.toContain(false)
    return working
  }

  test('nothing of a person comes back when the name is used again', async () => {
    const working = await belongingsOfInes()
    await gate.reload((config) => delete config.people.ines)
    await gate.reload((config) => Object.assign(config.people, { ines: TEAM.people.ines }))
    expect(Object.values(await working())).not.toContain(true)
    expect(await logged(gate, 'passkey.removed')).toMatchObject([{ person: 'ines', reason: 'owner_gone' }])
    expect(await status(await createToken(gate.gateway, 'ines'))).toBe(200)
  })

  test('a name that goes to another address in one edit, even while the gateway is down, inherits nothing', async () => {
    await gate.reload((config) => delete config.people.ines.email)
    gate.tokens.ines = await createToken(gate.gateway, 'ines')
    const working = await belongingsOfInes()
    await gate.reload((config) => Object.assign(config.people.ines, { email: 'ines@example.com' }))
    expect(await status('ines')).toBe(200)
    gate.config.people.ines.email = 'ines.other@example.com'
    await gate.restart()
    expect(Object.values(await working())).not.toContain(true)
  })

  test('new roles, or an address in another case, end nothing', async () => {
    const working = await belongingsOfInes()
    await gate.reload((config) =>
      Object.assign(config.people.ines, { email: 'Ines@Example.com', roles: ['support'] }),
    )
    expect(Object.values(await working())).not.toContain(false)
    expect((await gate.get('ines', '/v1/me')).body.roles).toEqual(['support'])
  })

  test("an agent's token does not come back with its name", async () => {
    expect(await status('bot')).toBe(200)
    await gate.reload((config) => delete config.agents.bot)
    await gate.reload((config) => Object.assign(config.agents, TEAM.agents))
    expect(await status('bot')).toBe(401)
  })
})
