import type { Db } from '../tables.ts'
import { notifyDb, type Subscription } from './tables.ts'

/** Newest first. */
export function subscriptionsOf(db: Db, person: string): Promise<Subscription[]> {
  const own = notifyDb(db).selectFrom('push_subscriptions').selectAll().where('person', '=', person)
  return own.orderBy('created_at', 'desc').execute()
}

/** A browser has one endpoint, so whoever subscribed in it last gets its notices. */
export async function saveSubscription(db: Db, subscription: Subscription): Promise<void> {
  await notifyDb(db)
    .insertInto('push_subscriptions')
    .values(subscription)
    .onConflict((conflict) => conflict.column('endpoint').doUpdateSet(subscription))
    .execute()
}

export async function deleteSubscription(db: Db, person: string, endpoint: string): Promise<void> {
  const own = notifyDb(db).deleteFrom('push_subscriptions').where('person', '=', person)
  await own.where('endpoint', '=', endpoint).execute()
}
