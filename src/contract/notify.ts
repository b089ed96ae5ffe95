import { z } from 'zod'
import { identifier } from './actions.ts'
import { timestamp } from './fields.ts'

/** `GET /v1/actions/{id}/routing`, for people who can see the action. */
export const routingSchema = z.object({
  /** One person for each open seat. Anyone eligible can still decide. Empty once it no longer waits. */
  assigned: z.array(z.object({ person: z.string(), standing_in_for: z.string().nullable() })),
  /** The steps that have fired and the times it was passed up, oldest first. */
  escalations: z.array(
    z.object({
      at: timestamp,
      /** Who passed it up; null when its time had come. */
      by: z.string().nullable(),
      note: z.string().nullable(),
      /** Such as `omar` or `role finance`. */
      to: z.array(z.string()),
      /** False: they were told and may read it, but gained no vote. */
      may_decide: z.boolean(),
    }),
  ),
  next_escalation_at: timestamp.nullable(),
  /** Where the caller's passing it up would send it. Null: the caller cannot, or there is nobody. */
  pass_up: z.object({ to: z.array(z.string()), may_decide: z.boolean() }).nullable(),
})
export type Routing = z.infer<typeof routingSchema>

/** `POST /v1/actions/{id}/pass-up` answers with the new `Routing`. */
export const passUpSchema = z.strictObject({ note: z.string().trim().min(1).max(2000) })

/** `GET /v1/assignments`: the waiting actions that are assigned to the caller, soonest to expire first. */
export const assignmentsSchema = z.object({ action_ids: z.array(z.string()) })
export type Assignments = z.infer<typeof assignmentsSchema>

/** `PUT /v1/away`. Without `until`, it lasts until `DELETE /v1/away`. */
export const awayRequestSchema = z.strictObject({
  until: timestamp.optional(),
  /** Gets the caller's turns, but only for requests that the delegate may decide anyway. */
  delegate: identifier.optional(),
})
export type AwayRequest = z.infer<typeof awayRequestSchema>

/** The answer of `GET`, `PUT` and `DELETE /v1/away`. */
export const awaySchema = z.object({
  away: z.object({ until: timestamp.nullable(), delegate: z.string().nullable() }).nullable(),
  /** Up to 500 people whom the caller could name, those who share a role first. */
  delegates: z.array(z.string()),
  /** People who are away and have named the caller. */
  standing_in_for: z.array(z.string()),
})
export type Away = z.infer<typeof awaySchema>

export const CHANNEL_KINDS = ['slack', 'email', 'teams', 'push', 'webhook'] as const
export type ChannelKind = (typeof CHANNEL_KINDS)[number]

export const channelHealthSchema = z.object({
  name: z.string(),
  kind: z.enum(CHANNEL_KINDS),
  /** Notices not yet delivered. */
  owed: z.int(),
  /** Those of `owed` that have been tried and will be tried again. Above zero: show a warning. */
  retrying: z.int(),
  /** Notices given up on in the last seven days. */
  failed: z.int(),
  oldest_owed_at: timestamp.nullable(),
  /** For Socket Mode, on the node that answers. With an `error`, clicks in Slack do not reach it. */
  socket: z.object({ error: z.string().nullable() }).nullable(),
})
export type ChannelHealth = z.infer<typeof channelHealthSchema>

/**
 * `GET /v1/channels`. Everyone gets the counts, and the failures of notices to themselves; `admin` and
 * `auditor` get all failures, the latest 50.
 */
export const channelsSchema = z.object({
  channels: z.array(channelHealthSchema),
  failures: z.array(
    z.object({
      channel: z.string(),
      /** Null for a webhook or a shared chat channel. */
      person: z.string().nullable(),
      action_id: z.string().nullable(),
      created_at: timestamp,
      attempts: z.int(),
      error: z.string(),
      /** Null once it has been given up on. */
      next_attempt_at: timestamp.nullable(),
    }),
  ),
})
export type Channels = z.infer<typeof channelsSchema>

// `POST /v1/channels/{name}/retry` (admin) takes `{}`, sends all that is owed or failed now, and answers
// with `Channels`.

/** The answer of `GET /v1/push` and of the two routes below. */
export const pushSchema = z.object({
  /** The `applicationServerKey`, in base64url. Null: no `push` channel is configured. */
  public_key: z.string().nullable(),
  /** The caller's subscribed devices. */
  endpoints: z.array(z.string()),
})
export type Push = z.infer<typeof pushSchema>

const endpoint = z.url().max(2000)

/** `POST /v1/push/subscribe` takes `PushSubscription.toJSON()`. */
export const pushSubscriptionSchema = z.strictObject({
  endpoint,
  expirationTime: z.number().nullable().optional(),
  keys: z.strictObject({ p256dh: z.string().max(200), auth: z.string().max(200) }),
})
export type PushSubscriptionRequest = z.infer<typeof pushSubscriptionSchema>

/** `POST /v1/push/unsubscribe`. */
export const pushUnsubscribeSchema = z.strictObject({ endpoint })

/** What the service worker gets as `event.data.json()`. It shows each one, and opens `path` on a tap. */
export interface PushPayload {
  title: string
  body: string
  /** Within the inbox, such as `/actions/ID`. */
  path: string
  /** A later notification with the same tag replaces this one. */
  tag: string
}
