import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Capture } from './capture.ts'
import { scrubberOf } from './scrub.ts'

const scrubbing = (value) => scrubberOf(new Map([['key', { value, origins: [] }]]))
const SECRET = 'sk/4f9+Qx7="é<not> a&real~one?'
const json = (text) => JSON.stringify(text).slice(1, -1)
const unicodeEscaped = (text) =>
  text.replace(/[^a-z0-9]/gi, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)

test.each(
  Object.entries({
    plain: SECRET,
    json: json(SECRET),
    'json with escaped slashes': json(SECRET).replaceAll('/', '\\/'),
    'json within json': json(json(SECRET)),
    'json unicode escapes': unicodeEscaped(SECRET),
    percent: encodeURIComponent(SECRET),
    'percent in lower case': encodeURIComponent(SECRET).replace(/%../g, (code) => code.toLowerCase()),
    'percent twice': encodeURIComponent(encodeURIComponent(SECRET)),
    form: new URLSearchParams({ '': SECRET }).toString().slice(1),
    html: SECRET.replace('&', '&amp;').replace('<', '&lt;').replace('"', '&#34;').replace('/', '&#x2F;'),
    base64: Buffer.from(SECRET).toString('base64'),
    hex: Buffer.from(SECRET).toString('hex'),
  }),
)('scrubs a secret written as %s', (_, written) => {
  expect(scrubbing(SECRET)(`bad key ${written}!`)).toBe('bad key [secret:key]!')
})

test.each(['', 'a:', 'ab:', 'abc:'])('scrubs a secret inside base64 that starts with "%s"', (user) => {
  for (const alphabet of ['base64', 'base64url']) {
    const scrubbed = scrubbing(SECRET)(Buffer.from(`${user}${SECRET}:x`).toString(alphabet))
    expect(scrubbed).toMatch(/^.{0,6}\[secret:key\].{0,6}$/)
  }
})

test('scrubs a private key whole and line by line', () => {
  const lines = Array.from({ length: 50 }, (_, n) => Buffer.alloc(48, n + 1).toString('base64'))
  const scrub = scrubbing(lines.join('\n'))
  expect(scrub(JSON.stringify(lines.join('\n')))).toMatch(/^"(\[secret:key\])+"$/)
  expect(scrub(`line: ${lines[7]}`)).toBe('line: [secret:key]')
})

test('JSON stays JSON and keeps its digits when the secret is a number', () => {
  expect(scrubbing('48151623')('{"pin":48151623,"id":1234567890123456789}')).toBe(
    '{"pin":"[secret:key]","id":1234567890123456789}',
  )
})

test('whatever the secret, scrubbed JSON parses and no longer holds it', () => {
  const secrets = fc.string({ minLength: 12, unit: 'grapheme' }).filter((text) => text.trim().length > 11)
  fc.assert(
    fc.property(secrets, fc.string(), fc.jsonValue(), (secret, before, other) => {
      const { echo } = JSON.parse(scrubbing(secret)(JSON.stringify({ echo: before + secret, other })))
      expect(echo).not.toContain(secret)
    }),
    { seed: 7, numRuns: 200 },
  )
})

test('a cut never leaves the start of a secret', () => {
  for (const limit of [10, 25, 5000, 5003]) {
    const capture = new Capture(limit)
    for (let n = 0; n < 3000; n++) capture.add(Buffer.from(SECRET.slice((n * 10) % 30, ((n * 10) % 30) + 10)))
    const { text, truncated } = capture.read(scrubbing(SECRET))
    expect([truncated, text.includes('sk')]).toEqual([true, false])
  }
})
