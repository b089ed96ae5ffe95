import { YesonceError } from '../contract/errors.ts'
import type { Me } from '../contract/identity.ts'
import { GATEWAY, type Person } from '../core/people.ts'
import type { Gateway, Records } from '../gateway/gateway.ts'
import { currentSettings } from '../gateway/health.ts'
import { revoke } from '../gateway/identity/revoke.ts'
import { directoryAt } from '../gateway/settings.ts'
import { findPasskeys } from '../store/identity/passkeys.ts'
import type { Tx } from '../store/transaction.ts'
import { type Asking, readCookie, requireOwnPage } from './browser.ts'
import { findHeld, type Held, issue, personNamed } from './credentials.ts'

/** What a sign-in yields. */
export interface Admission {
  name: string
  /** The cookie's value. */
  session: string
  enrolment?: string | undefined
}

export interface Arrival {
  method: 'invitation' | 'email' | 'passkey' | 'oidc'
  /** The network address. */
  address: string
  passkey_id?: string
  link_id?: string
}

export async function openSession(
  tx: Tx,
  { loaded }: Records,
  person: Person,
  arrival: Arrival,
): Promise<Admission> {
  const { address, ...how } = arrival
  const source = how.passkey_id ?? how.method
  const { id, secret } = await issue(tx, {
    kind: 'session',
    person,
    source,
    lasts: loaded.config.sign_in.session,
  })
  tx.log({
    type: 'sign_in.succeeded',
    actor: person.name,
    facts: { ...how, session_id: id },
    content: { address },
  })
  return { name: person.name, session: secret }
}

export async function requireSession(gateway: Gateway, request: Asking): Promise<Held> {
  const secret = readCookie(gateway.loaded, request, 'session')
  if (!secret) {
    throw new YesonceError(
      'unauthorized',
      'Sign in, or send "Authorization: Bearer TOKEN". `yesonce token create` makes one.',
    )
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') requireOwnPage(gateway.loaded, request)
  await currentSettings(gateway)
  const session = await findHeld(gateway, 'session', secret)
  if (session) return session
  throw new YesonceError('unauthorized', 'Your session has ended. Sign in again.')
}

export async function signOut(
  records: Records,
  { credential, person }: Held,
  everywhere = false,
): Promise<void> {
  await records.store.write(async (tx) => {
    if (everywhere) await endAllSignIns(tx, person.name, person.name)
    else await revoke(tx, { hash: credential.hash }, { actor: person.name, reason: 'asked' })
  })
}

/** Returns how many sessions and unused links it ended. */
export function signOutPerson({ store, loaded }: Records, name: string): Promise<number> {
  return store.write((tx) => endAllSignIns(tx, personNamed(tx, loaded, name).name, GATEWAY))
}

async function endAllSignIns(tx: Tx, person: string, actor: string): Promise<number> {
  const end = async (kind: 'session' | 'link' | 'enrolment'): Promise<number> =>
    (await revoke(tx, { kind, person }, { actor, reason: 'asked' })).length
  await end('enrolment')
  return (await end('session')) + (await end('link'))
}

export async function describePerson({ store, loaded }: Records, name: string): Promise<Me> {
  const person = directoryAt(loaded, store.settings, store.now()).get(name)
  const approving = await findPasskeys(store.db, { person: name, may_approve: 1 })
  return {
    name,
    email: person?.email ?? null,
    roles: [...(person?.roles ?? [])],
    suspended: person?.suspended ?? false,
    can_sign_approvals: approving.length > 0,
  }
}
