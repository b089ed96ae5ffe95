import type { Db } from '../tables.ts'
import { type OversightTables, oversightDb } from './schema.ts'

export type Owed = OversightTables['second_reviews']

export async function addOwed(db: Db, owed: Owed): Promise<void> {
  await oversightDb(db).insertInto('second_reviews').values(owed).execute()
}

export async function removeOwed(db: Db, id: string): Promise<void> {
  await oversightDb(db).deleteFrom('second_reviews').where('id', '=', id).execute()
}

export function owedById(db: Db, id: string): Promise<Owed | undefined> {
  return oversightDb(db).selectFrom('second_reviews').selectAll().where('id', '=', id).executeTakeFirst()
}

/** Oldest first. */
export function owedBy(db: Db, reviewer: string, now: number, limit: number): Promise<Owed[]> {
  const owed = oversightDb(db).selectFrom('second_reviews').selectAll().where('reviewer', '=', reviewer)
  return owed.where('due_at', '>', now).orderBy('due_at').limit(limit).execute()
}

export function overdue(db: Db, now: number, limit: number): Promise<Owed[]> {
  const owed = oversightDb(db).selectFrom('second_reviews').selectAll()
  return owed.where('due_at', '<=', now).limit(limit).execute()
}
