import { expect, it } from 'vitest'
import { failureText } from './failure-text.ts'

it('hides a password that a mail server repeats as it was sent, in base64', () => {
  const secrets = new Map([['smtp', { value: 'mail-password-1234', origins: [] }]])
  const sent = Buffer.from('\0me\0mail-password-1234').toString('base64')
  const text = failureText(new Error(`535 Refused:\r\nAUTH PLAIN ${sent}`), secrets)
  expect(text).toMatch(/^535 Refused: AUTH PLAIN \w{0,8}\[secret:smtp\]\S{0,4}$/)
})
