import type { Db } from '../tables.ts'

export interface TokenRow {
  hash: string
  id: string
  kind: 'agent' | 'person'
  name: string
  pinned_to: string | null
  created_at: number
}

type TokenTables = { tokens: TokenRow }

export async function insertToken(db: Db, token: TokenRow): Promise<void> {
  await db.withTables<TokenTables>().insertInto('tokens').values(token).execute()
}

export function findToken(db: Db, hash: string): Promise<TokenRow | undefined> {
  return db
    .withTables<TokenTables>()
    .selectFrom('tokens')
    .selectAll()
    .where('hash', '=', hash)
    .executeTakeFirst()
}
