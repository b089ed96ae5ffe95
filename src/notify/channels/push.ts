import { generateRequestDetails } from 'web-push'
import type { SettingsOf } from '../../config/notify-schema.ts'
import type { PushPayload } from '../../contract/notify.ts'
import type { Person } from '../../core/people.ts'
import type { Records } from '../../gateway/gateway.ts'
import { deleteSubscription, subscriptionsOf } from '../../store/notify/subscriptions.ts'
import type { Subscription } from '../../store/notify/tables.ts'
import type { Message } from '../messages/message.ts'
import { DeliveryError, type Messenger } from './channel.ts'
import { HttpRefusal, post } from './http.ts'
import { isPushService, vapidKeysOf } from './push-keys.ts'

const DAY = 86_400
const GONE = [404, 410]

export function openPush(
  { private_key, contact, origins }: SettingsOf<'push'>,
  { store }: Records,
): Messenger {
  const vapidDetails = { subject: `mailto:${contact}`, ...vapidKeysOf(private_key) }

  async function push(message: Message, subscription: Subscription, signal: AbortSignal): Promise<void> {
    const { endpoint, person, p256dh, auth } = subscription
    const forget = (): Promise<void> =>
      store.write(async (tx) => deleteSubscription(await tx.sql(), person, endpoint))
    if (!isPushService(endpoint, origins)) return forget()
    const { title, summary, warnings, path, expires_at } = message
    const payload: PushPayload = {
      title: warnings.length > 0 ? `${title}, with warnings` : title,
      body: summary,
      path,
      tag: path,
    }
    const { headers, body } = generateRequestDetails(
      { endpoint, keys: { p256dh, auth } },
      JSON.stringify(payload),
      {
        vapidDetails,
        // A phone that is off until the request has expired should not hear of it.
        TTL:
          expires_at === undefined
            ? DAY
            : Math.max(0, Math.min(28 * DAY, Math.floor((expires_at - store.now()) / 1000))),
        urgency: expires_at === undefined ? 'normal' : 'high',
      },
    )
    const texts = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]))
    try {
      await post({ url: endpoint, headers: texts, body, final: [400, 403, 413] }, signal)
    } catch (error) {
      if (!(error instanceof HttpRefusal && GONE.includes(error.status))) throw error
      await forget()
    }
  }

  return {
    async send(message, to, signal) {
      const devices = await subscriptionsOf(store.db, (to as Person).name)
      const results = await Promise.allSettled(devices.map((device) => push(message, device, signal)))
      const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []))
      const isPermanent = (error: unknown): boolean =>
        error instanceof DeliveryError && error.advice.permanent === true
      if (errors.length > 0) throw errors.find((error) => !isPermanent(error)) ?? errors[0]
      return undefined
    },
    check: async () => 'the key is sound',
  }
}
