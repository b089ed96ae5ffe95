import { CHALLENGE_LASTS, checkSignature } from '../../audit/passkey-signature.ts'
import type { Assertion } from '../../contract/identity.ts'
import type { Person } from '../../core/people.ts'
import type { Records } from '../../gateway/gateway.ts'
import { isSamePerson } from '../../gateway/identity/owners.ts'
import { directoryAt } from '../../gateway/settings.ts'
import { findPasskeys, type PasskeyRow, updatePasskey } from '../../store/identity/passkeys.ts'
import type { Tx } from '../../store/transaction.ts'
import { newChallenge, spendChallenge } from './challenge.ts'
import { passkeySite } from './site.ts'

export const STALE = 'That passkey request has expired or was used already. Try again.'

export function descriptorOf({ credential_id, transports }: PasskeyRow): { id: string; transports: [] } {
  return { id: credential_id, transports: JSON.parse(transports) }
}

/** Asks for a signature over `statement` from one of `passkeys`, or from any if there are none. */
export async function assertionOptions(
  records: Records,
  statement: string,
  passkeys: PasskeyRow[],
): Promise<object> {
  const { rpID } = passkeySite(records.loaded)
  const { generateAuthenticationOptions } = await import('@simplewebauthn/server')
  return generateAuthenticationOptions({
    rpID,
    challenge: await newChallenge(records, statement),
    allowCredentials: passkeys.map(descriptorOf),
    userVerification: 'required',
    timeout: CHALLENGE_LASTS,
  })
}

export type Signed<Value> = (tx: Tx, passkey: PasskeyRow, person: Person) => Promise<Value> | Value

interface Demand {
  statement: string
  /** What the key must be, besides enrolled. */
  key: Partial<PasskeyRow>
  /** What to say if it is not. */
  otherKey: string
  refusal(detail: string, person?: string): Error
}

/** Checks a signature, then runs `work` in the write that spends its challenge. */
export async function withAssertion<Value>(
  { store, loaded }: Records,
  assertion: Assertion,
  { statement, key, otherKey, refusal }: Demand,
  work: Signed<Value>,
): Promise<Value> {
  const { origin } = passkeySite(loaded)
  const [found] = await findPasskeys(store.db, { ...key, credential_id: assertion.id })
  if (!found) throw refusal(otherKey)
  const expected = { statement, origin, publicKey: found.public_key }
  const { challenge, counter } = await checkSignature(assertion, expected).catch((error: Error) => {
    throw refusal(`The passkey's signature is not valid. ${error.message.slice(0, 200)}.`, found.person)
  })
  return store.write(async (tx) => {
    const db = await tx.sql()
    const [passkey] = await findPasskeys(db, { id: found.id })
    const person = directoryAt(loaded, tx.settings, tx.now).get(found.person)
    if (!passkey || !isSamePerson(passkey, person)) throw refusal(otherKey, found.person)
    if (!(await spendChallenge(tx, challenge))) throw refusal(STALE, person.name)
    // A synced passkey always says zero.
    if (passkey.counter > 0 && counter <= passkey.counter)
      throw refusal("This passkey's counter went back, as a copy's would. Replace the passkey.", person.name)
    await updatePasskey(db, passkey.id, { counter, used_at: tx.now })
    return work(tx, passkey, person)
  })
}
