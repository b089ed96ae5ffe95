import { type Credential, deleteCredentials } from '../../store/identity/credentials.ts'
import { deletePasskey, type PasskeyRow } from '../../store/identity/passkeys.ts'
import { randomText } from '../../store/random.ts'
import type { Tx } from '../../store/transaction.ts'

export interface Cause {
  actor: string
  reason: 'asked' | 'owner_gone' | 'passkey_removed'
  /** The id of a session that stays. */
  sparing?: string | undefined
}

/** Ends the credentials that match, on every node, and logs each. */
export async function revoke(tx: Tx, match: Partial<Credential>, cause: Cause): Promise<Credential[]> {
  const { actor, reason, sparing } = cause
  const deleted = await deleteCredentials(await tx.sql(), match, sparing)
  const ended = deleted.filter(({ expires_at }) => expires_at === null || tx.now < expires_at)
  for (const { kind, id, agent, person } of ended)
    tx.log({ type: `${kind}.revoked`, actor, facts: { [`${kind}_id`]: id, agent, person, reason } })
  // A node remembers tokens until any setting changes.
  if (ended.some(({ kind }) => kind === 'token')) tx.putSetting('tokens', randomText(8))
  return ended
}

/** With it go the sessions that it opened and the enrolments that it vouched for. */
export async function revokePasskey(tx: Tx, { id, person }: PasskeyRow, cause: Cause): Promise<void> {
  await deletePasskey(await tx.sql(), id)
  tx.log({
    type: 'passkey.removed',
    actor: cause.actor,
    facts: { passkey_id: id, person, reason: cause.reason },
  })
  await revoke(tx, { source: id }, { ...cause, reason: 'passkey_removed' })
}
