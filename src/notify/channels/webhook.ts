import { Webhook as Signer } from 'standardwebhooks'
import type { SettingsOf } from '../../config/notify-schema.ts'
import { DeliveryError, type Webhook } from './channel.ts'
import { checkedUrl, post } from './http.ts'

function signerOf(secret: string): Signer {
  try {
    return new Signer(secret)
  } catch {
    throw new DeliveryError(
      'The secret must be whsec_ and then base64. Make one with: echo whsec_$(openssl rand -base64 32)',
    )
  }
}

export function openWebhook(settings: SettingsOf<'webhook'>): Webhook {
  const url = checkedUrl(settings.url)
  const signer = signerOf(settings.secret)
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
