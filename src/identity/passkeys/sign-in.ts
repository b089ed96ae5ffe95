import type { Assertion } from '../../contract/identity.ts'
import type { Records } from '../../gateway/gateway.ts'
import { SignInRefusal } from '../refusal.ts'
import { type Admission, openSession } from '../sessions.ts'
import { assertionOptions, withAssertion } from './assert.ts'

const statement = 'sign-in'

/** It names no keys, so it tells a stranger nothing. */
export function signInOptions(records: Records): Promise<object> {
  return assertionOptions(records, statement, [])
}

export function signInByPasskey(records: Records, assertion: Assertion, address: string): Promise<Admission> {
  const refusal = (detail: string, person?: string): Error => new SignInRefusal(detail, { person })
  const otherKey = 'This passkey does not sign anyone in here. Sign in another way.'
  return withAssertion(
    records,
    assertion,
    { statement, key: {}, otherKey, refusal },
    (tx, passkey, person) => {
      // Otherwise someone who has left could come back without the provider being asked.
      if (!Object.hasOwn(records.loaded.config.people, person.name))
        throw refusal('Your roles come from your identity provider, so use single sign-on.', person.name)
      return openSession(tx, records, person, { method: 'passkey', address, passkey_id: passkey.id })
    },
  )
}
