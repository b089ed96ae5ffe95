import { YesonceError } from '../../contract/errors.ts'
import type { Assertion } from '../../contract/identity.ts'
import type { Person } from '../../core/people.ts'
import type { Records } from '../../gateway/gateway.ts'
import type { Credential } from '../../store/identity/credentials.ts'
import type { Tx } from '../../store/transaction.ts'
import { findHeld, type Held, issue } from '../credentials.ts'
import { approvingOptions, withApprovingKey } from './approving.ts'

const RECENT = 15 * 60_000
const VOUCH = 'vouch'

export const SPENT_ENROLMENT =
  'The time for adding a passkey that may approve has passed. Ask for a new invitation, or confirm with a passkey that already may.'

/**
 * The right to add one passkey that may approve. It goes to the page and never into the cookie, so that even
 * the cookie of the very session that earned it enrols no such key.
 */
export async function grantEnrolment(tx: Tx, person: Person, source: string): Promise<string> {
  return (await issue(tx, { kind: 'enrolment', person, source, lasts: RECENT })).secret
}

export function vouchOptions(records: Records, person: string): Promise<object> {
  return approvingOptions(records, person, VOUCH)
}

export function vouch(records: Records, person: string, assertion: Assertion): Promise<string> {
  return withApprovingKey(records, assertion, { person, statement: VOUCH }, (tx, passkey, holder) =>
    grantEnrolment(tx, holder, passkey.id),
  )
}

/** Throws if the session may add no passkey. Returns the enrolment if the new one may approve. */
export async function rightToEnrol(
  records: Records,
  session: Held,
  secret: string | undefined,
): Promise<Credential | undefined> {
  if (secret === undefined) {
    // A passkey outlives the cookie that adds it.
    if (records.store.now() < session.credential.created_at + RECENT) return undefined
    throw new YesonceError('forbidden', 'To add a passkey, sign in again first.')
  }
  const enrolment = await findHeld(records, 'enrolment', secret)
  if (enrolment?.person.name === session.person.name) return enrolment.credential
  throw new YesonceError('forbidden', SPENT_ENROLMENT)
}
