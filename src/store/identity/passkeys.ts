import type { Db } from '../tables.ts'

export interface PasskeyRow {
  id: string
  /** The authenticator's name for it. */
  credential_id: string
  person: string
  email: string | null
  label: string
  /** A COSE key in base64url. */
  public_key: string
  /** A JSON list. */
  transports: string
  counter: number
  may_approve: 0 | 1
  created_at: number
  used_at: number | null
}

type Tables = { passkeys: PasskeyRow; spent_challenges: { hash: string; expires_at: number } }

export async function insertPasskey(db: Db, passkey: PasskeyRow): Promise<void> {
  await db.withTables<Tables>().insertInto('passkeys').values(passkey).execute()
}

/** Those that match in every given column, oldest first. */
export function findPasskeys(db: Db, match: Partial<PasskeyRow>): Promise<PasskeyRow[]> {
  return db
    .withTables<Tables>()
    .selectFrom('passkeys')
    .selectAll()
    .where((where) => where.and(match))
    .orderBy('created_at')
    .orderBy('id')
    .execute()
}

export async function updatePasskey(db: Db, id: string, change: Partial<PasskeyRow>): Promise<void> {
  await db.withTables<Tables>().updateTable('passkeys').set(change).where('id', '=', id).execute()
}

export async function deletePasskey(db: Db, id: string): Promise<void> {
  await db.withTables<Tables>().deleteFrom('passkeys').where('id', '=', id).execute()
}

/** False if it was spent before. */
export async function insertSpentChallenge(db: Db, hash: string, expires_at: number): Promise<boolean> {
  const inserted = await db
    .withTables<Tables>()
    .insertInto('spent_challenges')
    .values({ hash, expires_at })
    .onConflict((conflict) => conflict.doNothing())
    .returning('hash')
    .execute()
  return inserted.length > 0
}

export async function deleteExpiredChallenges(db: Db, now: number): Promise<void> {
  await db.withTables<Tables>().deleteFrom('spent_challenges').where('expires_at', '<=', now).execute()
}
