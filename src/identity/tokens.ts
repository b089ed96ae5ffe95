import { YesonceError } from '../contract/errors.ts'
import { sha256 } from '../core/hash.ts'
import { GATEWAY } from '../core/people.ts'
import type { Records } from '../gateway/gateway.ts'
import { insertToken } from '../store/identity/tokens.ts'
import { randomText } from '../store/random.ts'

/** Only its hash is stored, so it can be shown just this once. */
export async function createToken(
  { store, loaded }: Records,
  name: string,
  pinnedTo?: string,
): Promise<string> {
  const { people, agents } = loaded.config
  const kind = Object.hasOwn(agents, name) ? 'agent' : 'person'
  if (kind === 'person' && !Object.hasOwn(people, name))
    throw new YesonceError('not_found', `No person or agent is named "${name}".`)
  const token = `yo_${randomText(32)}`
  const id = `tok_${randomText(6, 'hex')}`
  await store.write(async (tx) => {
    await insertToken(await tx.sql(), {
      hash: sha256(token),
      id,
      kind,
      name,
      pinned_to: pinnedTo ?? null,
      created_at: tx.now,
    })
    tx.log({ type: 'token.created', actor: GATEWAY, facts: { token_id: id, name, pinned_to: pinnedTo } })
  })
  return token
}
