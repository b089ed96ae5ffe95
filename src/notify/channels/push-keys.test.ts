import { expect, it } from 'vitest'
import { isPushService } from './push-keys.ts'

it.each([
  'https://fcm.googleapis.com/fcm/send/abc',
  'https://updates.push.services.mozilla.com/wpush/v2/abc',
  'https://web.push.apple.com/abc',
  'https://wns2-par02p.notify.windows.com/w/?token=abc',
  'https://push.example.com/abc',
])('accepts %s', (endpoint) => expect(isPushService(endpoint, ['https://push.example.com'])).toBe(true))

it.each([
  'http://fcm.googleapis.com/abc',
  'https://fcm.googleapis.com:8443/abc',
  'https://fcm.googleapis.com.example.net/abc',
  'https://fcm.googleapis.com@example.net/abc',
  'https://user@fcm.googleapis.com/abc',
  'https://example.net/.push.apple.com',
  'https://notpush.apple.com/abc',
  'https://localhost/abc',
  'https://10.0.0.1/abc',
  'https://[::1]/abc',
  'http://push.example.com/abc',
  'file:///abc',
])('refuses %s', (endpoint) => expect(isPushService(endpoint, ['https://push.example.com'])).toBe(false))
