import type { Config } from '../../config/schema.ts'
import { GATEWAY, type Person } from '../../core/people.ts'
import { addressCredentials, credentialOwners, type Owner } from '../../store/identity/credentials.ts'
import { findPasskeys, updatePasskey } from '../../store/identity/passkeys.ts'
import type { Tx } from '../../store/transaction.ts'
import { membersIn, reviseMembers } from './members.ts'
import { type Cause, revoke, revokePasskey } from './revoke.ts'

type Addressed = Pick<Person, 'email'>

const OWNER_GONE: Cause = { actor: GATEWAY, reason: 'owner_gone' }

export function addressOf(person: Addressed | undefined): string | null {
  return person?.email?.toLowerCase() ?? null
}

/** The same name with another address is somebody else. */
export function isSamePerson<Found extends Addressed>(
  { email }: Pick<Owner, 'email'>,
  person: Found | undefined,
): person is Found {
  return person !== undefined && (email === null || email === addressOf(person))
}

/**
 * Deletes all that belonged to whoever `config` no longer names, so that it cannot come back to life with a
 * later holder of the name. It belongs in the write that makes `config` the active one.
 */
export async function retireDeparted(tx: Tx, config: Config): Promise<void> {
  reviseMembers(tx, config)
  await retireOrphans(tx, config)
}

export async function retireOrphans(tx: Tx, { people, agents }: Config): Promise<void> {
  const db = await tx.sql()
  const everyone = new Map<string, Addressed>([...membersIn(tx.settings), ...Object.entries(people)])
  for (const owner of await credentialOwners(db)) {
    const { agent, person } = owner
    const holder = person === null ? undefined : everyone.get(person)
    const email = addressOf(holder)
    const isAgentGone = agent !== null && !Object.hasOwn(agents, agent)
    if (isAgentGone || (person !== null && !isSamePerson(owner, holder))) await revoke(tx, owner, OWNER_GONE)
    else if (person !== null && email !== null && owner.email === null)
      await addressCredentials(db, person, email)
  }
  for (const passkey of await findPasskeys(db, {})) {
    const holder = everyone.get(passkey.person)
    if (!isSamePerson(passkey, holder)) await revokePasskey(tx, passkey, OWNER_GONE)
    else if (passkey.email !== addressOf(holder))
      await updatePasskey(db, passkey.id, { email: addressOf(holder) })
  }
}
