import { ECDH } from 'node:crypto'
import type { SettingsOf } from '../config/notify-schema.ts'
import { fillSecrets } from '../config/secrets.ts'
import { YesonceError } from '../contract/errors.ts'
import type { Push, PushSubscriptionRequest } from '../contract/notify.ts'
import type { PersonCaller } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { deleteSubscription, saveSubscription, subscriptionsOf } from '../store/notify/subscriptions.ts'
import { isPushService, vapidKeysOf } from './channels/push-keys.ts'

const MOST_DEVICES = 10

function pushSettings({ loaded }: Gateway): SettingsOf<'push'> | undefined {
  return Object.values(loaded.config.channels).find(({ push }) => push)?.push
}

export async function readPush(gateway: Gateway, caller: PersonCaller): Promise<Push> {
  const settings = pushSettings(gateway)
  const endpoints = (await subscriptionsOf(gateway.store.db, caller.name)).map(({ endpoint }) => endpoint)
  const keys = settings && vapidKeysOf(fillSecrets(settings.private_key, gateway.secrets))
  return { public_key: keys?.publicKey ?? null, endpoints }
}

function areBrowserKeys({ p256dh, auth }: PushSubscriptionRequest['keys']): boolean {
  try {
    const point = ECDH.convertKey(p256dh, 'prime256v1', 'base64url', 'base64url')
    return point === p256dh.replace(/=+$/, '') && /^[\w-]{22}(==)?$/.test(auth)
  } catch {
    return false
  }
}

/** Past the limit, the device that subscribed longest ago makes room. */
export async function subscribe(
  gateway: Gateway,
  caller: PersonCaller,
  { endpoint, keys }: PushSubscriptionRequest,
): Promise<Push> {
  const settings = pushSettings(gateway)
  const invalid = (detail: string): YesonceError => new YesonceError('invalid_request', detail)
  if (!settings) throw invalid('No push channel is configured. An admin can add one under channels.')
  if (/\p{Cc}/u.test(endpoint) || !isPushService(endpoint, settings.origins)) {
    throw invalid(
      "The endpoint is not at a known push service. An admin can add its origin to the push channel's origins.",
    )
  }
  if (!areBrowserKeys(keys))
    throw invalid("The keys are not a browser's. Send the subscription's toJSON() as it is.")
  const person = caller.name
  await gateway.store.write(async (tx) => {
    const db = await tx.sql()
    const others = (await subscriptionsOf(db, person)).filter((device) => device.endpoint !== endpoint)
    for (const old of others.slice(MOST_DEVICES - 1)) await deleteSubscription(db, person, old.endpoint)
    await saveSubscription(db, { endpoint, person, ...keys, created_at: tx.now })
  })
  return readPush(gateway, caller)
}

export async function unsubscribe(gateway: Gateway, caller: PersonCaller, endpoint: string): Promise<Push> {
  const { endpoints } = await readPush(gateway, caller)
  if (endpoints.includes(endpoint)) {
    await gateway.store.write(async (tx) => deleteSubscription(await tx.sql(), caller.name, endpoint))
  }
  return readPush(gateway, caller)
}
