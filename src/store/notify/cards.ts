import { type SqlBool, sql } from 'kysely'
import type { Db } from '../tables.ts'
import { notifyDb, type PostedCard } from './tables.ts'

export async function saveCard(db: Db, card: PostedCard): Promise<void> {
  await notifyDb(db)
    .insertInto('posted_cards')
    .values(card)
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}

export async function cardsOf(db: Db, actionIds: readonly string[]): Promise<PostedCard[]> {
  if (actionIds.length === 0) return []
  return notifyDb(db).selectFrom('posted_cards').selectAll().where('action_id', 'in', actionIds).execute()
}

/** Actions with cards from before `time` that time alone can no longer change. */
export async function longSettledIds(db: Db, time: number, limit: number): Promise<string[]> {
  const rows = await notifyDb(db)
    .selectFrom('posted_cards')
    .select('action_id')
    .where('created_at', '<', time)
    .where(sql<SqlBool>`(select due_at from actions where id = action_id) is null`)
    .limit(limit)
    .execute()
  return rows.map(({ action_id }) => action_id)
}

export async function forgetCards(db: Db, actionIds: string[]): Promise<void> {
  await notifyDb(db).deleteFrom('posted_cards').where('action_id', 'in', actionIds).execute()
}
