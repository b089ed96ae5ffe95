import { expect, test } from 'vitest'
import { clientAddress } from './address.ts'

test.each([
  ['192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['10.0.0.1', undefined, '10.0.0.1'],
  ['::ffff:10.0.0.1', '192.0.2.1', '192.0.2.1'],
  ['::1', '198.51.100.1, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  ['10.0.0.1', '192.0.2.1:4711', '192.0.2.1'],
  ['10.0.0.1', '[2001:db8::1]:4711', '2001:db8::1'],
  ['10.0.0.1', '192.0.2.1, unknown', '10.0.0.1'],
])('from %s with %s the client is %s', (peer, forwardedFor, expected) => {
  expect(clientAddress(peer, forwardedFor, ['10.0.0.0/8', '::1'])).toBe(expected)
})
