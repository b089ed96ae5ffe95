import { post } from '../api/client.ts'

const WORKER = '/sw.js'

export const canPush = 'serviceWorker' in navigator && 'PushManager' in window

interface TrustedTypes {
  createPolicy: (
    name: string,
    rules: { createScriptURL: () => string },
  ) => { createScriptURL: (url: string) => string }
}

/** The page's one trusted-types policy, and it can name only this script. */
const policy = (window as { trustedTypes?: TrustedTypes }).trustedTypes?.createPolicy('service-worker', {
  createScriptURL: () => WORKER,
})

export async function currentSubscription(): Promise<PushSubscription | null> {
  const registration = canPush ? await navigator.serviceWorker.getRegistration() : undefined
  return (await registration?.pushManager.getSubscription()) ?? null
}

export async function subscribe(publicKey: string): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error('This browser blocks notifications from the inbox. Allow them in its site settings.')
  }
  await navigator.serviceWorker.register(policy?.createScriptURL(WORKER) ?? WORKER)
  const { pushManager } = await navigator.serviceWorker.ready
  // One left from another person or another key cannot be used again.
  await (await pushManager.getSubscription())?.unsubscribe()
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })
  await post('/v1/push/subscribe', subscription.toJSON())
}

export async function unsubscribe(): Promise<void> {
  const subscription = await currentSubscription()
  if (!subscription) return
  await post('/v1/push/unsubscribe', { endpoint: subscription.endpoint })
  await subscription.unsubscribe()
}
