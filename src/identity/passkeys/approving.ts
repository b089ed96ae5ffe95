import { YesonceError } from '../../contract/errors.ts'
import type { Assertion } from '../../contract/identity.ts'
import type { Records } from '../../gateway/gateway.ts'
import { findPasskeys } from '../../store/identity/passkeys.ts'
import { assertionOptions, type Signed, withAssertion } from './assert.ts'

const refusal = (detail: string): Error => new YesonceError('passkey_required', detail)

/** Asks for a signature from one of the person's passkeys that may approve. */
export async function approvingOptions(records: Records, person: string, statement: string): Promise<object> {
  const passkeys = await findPasskeys(records.store.db, { person, may_approve: 1 })
  if (passkeys.length > 0) return assertionOptions(records, statement, passkeys)
  throw refusal(
    `You have no passkey that may approve. Ask an admin to run \`yesonce invite ${person}\`, and add one from that link.`,
  )
}

export function withApprovingKey<Value>(
  records: Records,
  assertion: Assertion,
  { person, statement }: { person: string; statement: string },
  work: Signed<Value>,
): Promise<Value> {
  const otherKey = 'This is not one of your passkeys that may approve.'
  return withAssertion(
    records,
    assertion,
    { statement, key: { person, may_approve: 1 }, otherKey, refusal },
    work,
  )
}
