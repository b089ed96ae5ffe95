import { YesonceError } from '../contract/errors.ts'
import { sha256 } from '../core/hash.ts'
import { GATEWAY } from '../core/people.ts'
import type { Records } from '../gateway/gateway.ts'
import { revoke } from '../gateway/identity/revoke.ts'
import { allTokens, type Credential } from '../store/identity/credentials.ts'
import { issue, personNamed } from './credentials.ts'

export async function createToken(
  { store, loaded }: Records,
  name: string,
  pinnedTo?: string,
): Promise<string> {
  const agent = Object.hasOwn(loaded.config.agents, name) ? name : undefined
  return store.write(async (tx) => {
    const own = agent ? undefined : personNamed(tx, loaded, name, 'person or agent')
    if (own && pinnedTo !== undefined)
      throw new YesonceError('invalid_request', `${name} is a person. Only an agent's token takes --for.`)
    const person = pinnedTo === undefined ? own : personNamed(tx, loaded, pinnedTo)
    const { id, secret } = await issue(tx, { kind: 'token', source: 'operator', agent, person })
    const facts = { token_id: id, agent: agent ?? null, person: person?.name ?? null }
    tx.log({ type: 'token.created', actor: GATEWAY, facts })
    return secret
  })
}

export function listTokens({ store }: Records): Promise<Credential[]> {
  return allTokens(store.db)
}

/** Takes an id, or the token itself: whoever finds one that leaked knows no more. Returns the id. */
export function revokeToken({ store }: Records, idOrToken: string): Promise<string> {
  const match = idOrToken.startsWith('tok_') ? { id: idOrToken } : { hash: sha256(idOrToken) }
  return store.write(async (tx) => {
    const [token] = await revoke(tx, { kind: 'token', ...match }, { actor: GATEWAY, reason: 'asked' })
    if (token) return token.id
    throw new YesonceError('not_found', 'There is no such token. `yesonce token list` shows their ids.')
  })
}
