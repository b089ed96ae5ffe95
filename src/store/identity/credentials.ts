import type { Db } from '../tables.ts'

export type CredentialKind = 'token' | 'session' | 'link' | 'enrolment'

/** Whose a credential is. An agent's token that is pinned to a person names both. */
export interface Owner {
  agent: string | null
  person: string | null
  /** The person's address, in lower case. It tells them from a later holder of the same name. */
  email: string | null
}

/** A secret that we handed out, known by its hash. */
export interface Credential extends Owner {
  hash: string
  id: string
  kind: CredentialKind
  /** What earned it: `operator`, `email`, `oidc` or a passkey's id. */
  source: string
  created_at: number
  expires_at: number | null
}

type Tables = { credentials: Credential }

export async function insertCredential(db: Db, credential: Credential): Promise<void> {
  await db.withTables<Tables>().insertInto('credentials').values(credential).execute()
}

export function findCredential(db: Db, kind: CredentialKind, hash: string): Promise<Credential | undefined> {
  return db
    .withTables<Tables>()
    .selectFrom('credentials')
    .selectAll()
    .where('hash', '=', hash)
    .where('kind', '=', kind)
    .executeTakeFirst()
}

export function allTokens(db: Db): Promise<Credential[]> {
  return db
    .withTables<Tables>()
    .selectFrom('credentials')
    .selectAll()
    .where('kind', '=', 'token')
    .orderBy('created_at')
    .orderBy('id')
    .execute()
}

/** Deletes those that match in every given column, and returns them. */
export function deleteCredentials(db: Db, match: Partial<Credential>, exceptId = ''): Promise<Credential[]> {
  return db
    .withTables<Tables>()
    .deleteFrom('credentials')
    .where((where) => where.and(match))
    .where('id', '!=', exceptId)
    .returningAll()
    .execute()
}

export async function deleteExpiredCredentials(db: Db, now: number): Promise<void> {
  await db.withTables<Tables>().deleteFrom('credentials').where('expires_at', '<=', now).execute()
}

export function credentialOwners(db: Db): Promise<Owner[]> {
  return db
    .withTables<Tables>()
    .selectFrom('credentials')
    .select(['agent', 'person', 'email'])
    .distinct()
    .execute()
}

export async function addressCredentials(db: Db, person: string, email: string): Promise<void> {
  await db
    .withTables<Tables>()
    .updateTable('credentials')
    .set({ email })
    .where('person', '=', person)
    .where('email', 'is', null)
    .execute()
}
