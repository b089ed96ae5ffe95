import type { LoadedConfig } from '../config/schema.ts'
import { YesonceError } from '../contract/errors.ts'
import { sha256 } from '../core/hash.ts'
import type { Person } from '../core/people.ts'
import type { Records } from '../gateway/gateway.ts'
import { addressOf, isSamePerson } from '../gateway/identity/owners.ts'
import { directoryAt } from '../gateway/settings.ts'
import {
  type Credential,
  type CredentialKind,
  deleteCredentials,
  findCredential,
  insertCredential,
} from '../store/identity/credentials.ts'
import { randomText } from '../store/random.ts'
import type { Tx } from '../store/transaction.ts'

const PREFIXES = {
  token: { id: 'tok_', secret: 'yo_' },
  session: { id: 'ses_', secret: 'yos_' },
  link: { id: 'lnk_', secret: 'yol_' },
  enrolment: { id: 'enr_', secret: 'yoe_' },
} satisfies Record<CredentialKind, object>

interface Terms {
  kind: CredentialKind
  source: string
  person?: Person | undefined
  agent?: string | undefined
  /** Without it, until it is revoked. */
  lasts?: number
}

/** A credential that is good now, and its person. */
export interface Held {
  credential: Credential
  person: Person
}

/** Only its hash is stored, so the secret can be shown just this once. */
export async function issue(tx: Tx, terms: Terms): Promise<{ id: string; secret: string }> {
  const { kind, source, person, agent, lasts } = terms
  const id = PREFIXES[kind].id + randomText(8, 'hex')
  const secret = PREFIXES[kind].secret + randomText(32)
  await insertCredential(await tx.sql(), {
    hash: sha256(secret),
    id,
    kind,
    agent: agent ?? null,
    person: person?.name ?? null,
    email: addressOf(person),
    source,
    created_at: tx.now,
    expires_at: lasts === undefined ? null : tx.now + lasts,
  })
  return { id, secret }
}

export async function findHeld(
  { store, loaded }: Records,
  kind: CredentialKind,
  secret: string,
): Promise<Held | undefined> {
  const credential = await findCredential(store.db, kind, sha256(secret))
  const now = store.now()
  if (!credential?.person || now >= (credential.expires_at ?? Number.POSITIVE_INFINITY)) return undefined
  const person = directoryAt(loaded, store.settings, now).get(credential.person)
  return isSamePerson(credential, person) ? { credential, person } : undefined
}

/** False if it was used or revoked since it was found. */
export async function spend(tx: Tx, { hash }: Credential): Promise<boolean> {
  return (await deleteCredentials(await tx.sql(), { hash })).length > 0
}

export function personNamed(tx: Tx, loaded: LoadedConfig, name: string, what = 'person'): Person {
  const person = directoryAt(loaded, tx.settings, tx.now).get(name)
  if (person) return person
  throw new YesonceError('not_found', `No ${what} is named ${JSON.stringify(name)} in ${loaded.file}.`)
}
