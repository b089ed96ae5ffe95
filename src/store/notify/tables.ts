import type { Kysely } from 'kysely'
import type { Db, Tables } from '../tables.ts'

export type NoticeKind =
  | 'request'
  | 'escalated'
  | 'reminder'
  | 'rejected'
  | 'expired'
  | 'outcome_unknown'
  | 'drill'
  | 'refresh'
  | 'event'
  | 'plain'
  | 'sign_in'

/** A message that is owed. It only points at an action, which is read when the message is sent. */
export interface Notice {
  id: string
  channel: string
  /** A person's name; empty for a room or a webhook. */
  recipient: string
  kind: NoticeKind
  action_id: string | null
  /** The audit entry that it tells of. */
  seq: number | null
  /** JSON text: a plain notice's words, or the card to refresh. */
  doc: string | null
  /** It came in a flood and waits for the digest. */
  folded: number
  created_at: number
  /** The next attempt, or the end of the lease. Null once it has been given up on. */
  due_at: number | null
  lease: string | null
  attempts: number
  error: string | null
}

/** A chat message that is kept up to date with its action. */
export interface PostedCard {
  action_id: string
  channel: string
  /** The chat's own name for the message. */
  ref: string
  recipient: string
  kind: NoticeKind
  seq: number | null
  created_at: number
}

export interface Subscription {
  endpoint: string
  person: string
  p256dh: string
  auth: string
  created_at: number
}

type NotifyTables = {
  outbox: Notice
  /** One row for each waiting action that has been routed. `assigned` is names between commas. */
  routes: { action_id: string; due_at: number; seq: number; assigned: string; doc: string }
  posted_cards: PostedCard
  push_subscriptions: Subscription
}

export function notifyDb(db: Db): Kysely<Tables & NotifyTables> {
  return db.withTables<NotifyTables>() as unknown as Kysely<Tables & NotifyTables>
}
