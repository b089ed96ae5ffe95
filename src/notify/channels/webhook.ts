import { Webhook as Signer } from 'standardwebhooks'
import type { SettingsOf } from '../../config/notify-schema.ts'
import type { Webhook } from './channel.ts'
import { post } from './http.ts'

export function openWebhook({ url, secret }: SettingsOf<'webhook'>): Webhook {
  const signer = new Signer(secret)
  return {
    post(id, event, signal) {
      const body = JSON.stringify(event)
      const now = new Date()
      const headers = {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': signer.sign(id, now, body),
      }
      return post({ url, headers, body, final: [410] }, signal)
    },
  }
}
