import { YesonceError } from '../../contract/errors.ts'
import type { Passkey } from '../../contract/identity.ts'
import { GATEWAY } from '../../core/people.ts'
import type { Records } from '../../gateway/gateway.ts'
import { revokePasskey } from '../../gateway/identity/revoke.ts'
import { findPasskeys, type PasskeyRow } from '../../store/identity/passkeys.ts'
import type { Held } from '../credentials.ts'

export function passkeyView({ id, person, label, may_approve, created_at, used_at }: PasskeyRow): Passkey {
  return {
    passkey_id: id,
    person,
    label,
    may_approve: may_approve === 1,
    created_at: new Date(created_at).toISOString(),
    last_used_at: used_at === null ? null : new Date(used_at).toISOString(),
  }
}

/** One person's, or everyone's. */
export async function listPasskeys({ store }: Records, person?: string): Promise<Passkey[]> {
  return (await findPasskeys(store.db, person === undefined ? {} : { person })).map(passkeyView)
}

/** A session removes its own person's; the operator, who has none, removes anyone's. */
export function removePasskey({ store }: Records, id: string, session?: Held): Promise<void> {
  return store.write(async (tx) => {
    const [passkey] = await findPasskeys(await tx.sql(), {
      id,
      ...(session && { person: session.person.name }),
    })
    if (!passkey) throw new YesonceError('not_found', 'There is no passkey with that id.')
    const actor = session?.person.name ?? GATEWAY
    await revokePasskey(tx, passkey, { actor, reason: 'asked', sparing: session?.credential.id })
  })
}
