import { GATEWAY } from '../core/people.ts'
import type { Records } from '../gateway/gateway.ts'
import { findHeld, issue, personNamed, spend } from './credentials.ts'
import { grantEnrolment } from './passkeys/enrolment.ts'
import { SignInRefusal } from './refusal.ts'
import { type Admission, openSession } from './sessions.ts'

const EMAILED_LINK_LASTS = 15 * 60_000

/**
 * A link that signs `name` in once. Only an operator's may go on to enrol a passkey that approves, so one that
 * the gateway sends on request must say `email`.
 */
export async function createSignInLink(
  { store, loaded }: Records,
  name: string,
  source: 'operator' | 'email' = 'operator',
): Promise<string> {
  const lasts = source === 'email' ? EMAILED_LINK_LASTS : loaded.config.sign_in.invitation
  return store.write(async (tx) => {
    const { id, secret } = await issue(tx, {
      kind: 'link',
      person: personNamed(tx, loaded, name),
      source,
      lasts,
    })
    tx.log({ type: 'link.created', actor: GATEWAY, facts: { link_id: id, person: name, source } })
    // No browser, scanner or preview sends a fragment, so fetching the link uses up nothing and logs nothing.
    return `${loaded.publicUrl}/sign-in#${secret}`
  })
}

export async function signInByLink(records: Records, token: string, address: string): Promise<Admission> {
  const refusal = new SignInRefusal('This link has been used or has expired. Ask for a new one.')
  const link = await findHeld(records, 'link', token)
  if (!link) throw refusal
  const { credential, person } = link
  const isInvitation = credential.source === 'operator'
  return records.store.write(async (tx) => {
    if (!(await spend(tx, credential))) throw refusal
    const method = isInvitation ? 'invitation' : 'email'
    const admission = await openSession(tx, records, person, { method, address, link_id: credential.id })
    return {
      ...admission,
      enrolment: isInvitation ? await grantEnrolment(tx, person, 'operator') : undefined,
    }
  })
}
