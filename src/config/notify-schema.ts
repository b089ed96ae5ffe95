import { z } from 'zod'
import { CHANNEL_KINDS } from '../contract/notify.ts'
import { duration, name, origin, positiveDuration } from './values.ts'

const secret = z.string().regex(/^secret:[\w-]+$/, 'Expected secret:NAME, with NAME listed under secrets')

export function isChannelUrl(text: string): boolean {
  return /^https?:\/\/[^/?#@]+([/?#]|$)/i.test(text) && URL.canParse(text)
}

const URL_HELP = 'Expected an http or https URL without a user name or password, or secret:NAME'
const url = z.string().refine((text) => secret.safeParse(text).success || isChannelUrl(text), URL_HELP)

const slack = z
  .strictObject({
    bot_token: secret,
    /** For Socket Mode. */
    app_token: secret.optional(),
    /** For signed HTTP. */
    signing_secret: secret.optional(),
    /** Without it, each person gets direct messages. */
    channel: z
      .string()
      .regex(
        /^[CG][A-Z\d]+$/,
        "Expected a channel's id, such as C0123456789, from the end of its details in Slack",
      )
      .optional(),
    api_url: z.url({ protocol: /^https?$/ }).default('https://slack.com/api/'),
  })
  .refine(
    ({ app_token, signing_secret }) => (app_token === undefined) !== (signing_secret === undefined),
    'Give either app_token (Socket Mode) or signing_secret (HTTP), so that clicks can reach the gateway',
  )

const email = z
  .strictObject({
    host: z
      .string()
      .regex(
        /^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i,
        'Expected a host such as smtp.example.com, without a port',
      ),
    port: z.int().min(1).max(65_535).default(587),
    /** By default `implicit` on port 465 and `starttls` on any other. */
    tls: z.enum(['starttls', 'implicit', 'none']).optional(),
    user: z.string().min(1).optional(),
    password: secret.optional(),
    from: z.email('Expected one address, such as yesonce@example.com'),
  })
  .refine(
    ({ user, password }) => (user === undefined) === (password === undefined),
    'Give both user and password, or neither',
  )

const push = z.strictObject({
  /** 32 random bytes in base64. */
  private_key: secret,
  /** Whom a push service can write to. */
  contact: z.email(),
  /** Push services beside those of Chrome, Edge, Firefox and Safari. */
  origins: z.array(origin).default([]),
})

const WEBHOOK_EVENTS = [
  'action.requested',
  'action.approved',
  'action.edited',
  'action.rejected',
  'action.answered',
  'action.denied',
  'action.expired',
  'action.cancelled',
  'action.escalated',
  'action.reopened',
  'action.recounted',
  'action.shortened',
  'action.dispatched',
  'action.executed',
  'action.failed',
  'action.outcome_unknown',
  'action.late_result',
] as const

const channel = z
  .strictObject({
    slack: slack.optional(),
    email: email.optional(),
    teams: z.strictObject({ url }).optional(),
    push: push.optional(),
    webhook: z
      .strictObject({ url, secret, events: z.array(z.enum(WEBHOOK_EVENTS)).min(1).optional() })
      .optional(),
    /** Names or patterns. Without them, every tool's and every agent's actions. */
    tools: z.array(z.string().min(1)).min(1).optional(),
    agents: z.array(z.string().min(1)).min(1).optional(),
  })
  .refine(
    (settings) => CHANNEL_KINDS.filter((kind) => settings[kind]).length === 1,
    `A channel has one kind. Give one of: ${CHANNEL_KINDS.join(', ')}`,
  )
export type ChannelSettings = z.infer<typeof channel>
export type SettingsOf<Kind extends keyof ChannelSettings> = NonNullable<ChannelSettings[Kind]>

export const personNotifySettings = {
  /** For someone whose address in Slack is not their `email`. */
  slack: z
    .string()
    .regex(/^[UW][A-Z\d]+$/, 'Expected a Slack member id, such as U0123456789')
    .optional(),
}

export const notifySettings = {
  routing: z
    .strictObject({
      max_per_sitting: z.int().positive().optional(),
      /** A pause this long between two approvals starts a new sitting. */
      sitting_break: duration.prefault('30m'),
      /** Never more than a third of a request's time, which is also the default. */
      remind_before: positiveDuration.optional(),
      /** One person or room gets `after` messages `per` period on a channel, and the rest as one. */
      digest: z
        .strictObject({ after: z.int().positive().default(5), per: positiveDuration.prefault('1m') })
        .prefault({}),
    })
    .prefault({}),
  channels: z
    .record(name, channel)
    .refine(
      (channels) => Object.values(channels).filter(({ push }) => push).length <= 1,
      'A browser subscribes with one key. Keep one push channel',
    )
    .default({}),
}
