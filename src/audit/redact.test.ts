import fc from 'fast-check'
import { expect, test } from 'vitest'
import { RawJson, stringify } from '../core/raw-json.ts'
import { echoFinder } from './echoes.ts'
import { redactContent } from './redact.ts'

const iban = 'DE89370400440532013000'
const MASK = /^\[redacted:[0-9a-f]{32}\]$/
const actionWith = (args, redact = ['iban'], more = {}) => ({ salt: 's1', arguments: args, redact, ...more })

test('an action that redacts nothing costs nothing', () => {
  const content = { arguments: { iban } }
  expect(redactContent(content, actionWith({ iban }, []))).toBe(content)
})

test('a value goes from arguments, evidence, messages, keys and results, and the rest stays', () => {
  const args = { iban, amount: 5 }
  const text = stringify(
    redactContent(
      {
        arguments: args,
        context: { evidence: [{ text: 'Pay de89 3704 0044 0532 0130 00 today' }] },
        result: new RawJson(`{"id":1234567890123456789,"${iban}":"to \\u0044${iban.slice(1)}"}`),
      },
      actionWith(args),
    ),
  )
  const [mask] = /\[redacted:\w+\]/.exec(text)
  expect(text.replaceAll(mask, '#')).toBe(
    '{"arguments":{"iban":"#","amount":5},"context":{"evidence":[{"text":"Pay # today"}]},' +
      '"result":{"id":1234567890123456789,"#":"to #"}}',
  )
  expect(args.iban).toBe(iban)
})

test('the original, the edited and a refused value all go', () => {
  const action = actionWith({ iban: 'second-value' }, ['iban'], {
    original_arguments: { iban: 'first-value' },
  })
  const content = {
    claimed_arguments: { iban: 'third-value' },
    message: 'first-value second-value third-value',
  }
  expect(stringify(redactContent(content, action))).not.toContain('value')
})

test('objects, numbers and flags go whole, and their parts are found in echoes', () => {
  const args = { to: [{ card: { number: 4242424242424242, cvc: '123' } }], vip: true }
  const redacted = redactContent(
    { arguments: args, result: new RawJson('[4242424242424242,"cvc 123","51234",true]') },
    actionWith(args, ['to.0.card', 'vip', 'absent']),
  )
  const mask = expect.stringMatching(MASK)
  expect(JSON.parse(stringify(redacted))).toEqual({
    arguments: { to: [{ card: mask }], vip: mask },
    result: [mask, expect.stringMatching(/^cvc \[redacted/), '51234', true],
  })
})

test('a value is found in a URL and in JSON inside a string', () => {
  const name = 'Zoë "Z" O/Neil'
  const message = `${encodeURIComponent(name)} ${new URLSearchParams({ name })} ${JSON.stringify(name)}`
  expect(redactContent({ message }, actionWith({ name }, ['name'])).message).not.toContain('Neil')
})

test('the hash depends on the salt', () => {
  const hashed = (salt) => redactContent({ message: iban }, actionWith({ iban }, ['iban'], { salt })).message
  expect(hashed('a')).toMatch(MASK)
  expect(hashed('a')).not.toBe(hashed('b'))
})

test('every occurrence of every value is covered, and nothing else', () => {
  const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength })
  fc.assert(
    fc.property(fc.array(text(6, 9), { maxLength: 12 }), text(0, 80), (values, haystack) => {
      const expected = Array(haystack.length).fill(false)
      for (const value of values) {
        for (let at = 0; at < haystack.length; at++) {
          if (haystack.startsWith(value, at)) expected.fill(true, at, at + value.length)
        }
      }
      const covered = Array(haystack.length).fill(false)
      for (const { start, end } of echoFinder(values)(haystack)) covered.fill(true, start, end)
      expect(covered).toEqual(expected)
    }),
    { seed: 1, numRuns: 500 },
  )
})

test('a long value that nearly matches everywhere, and a result full of escapes, are handled', () => {
  const message = 'a'.repeat(300_000)
  const result = new RawJson(JSON.stringify('\n'.repeat(4_000_000)))
  const redacted = redactContent({ message, result }, actionWith({ iban: `${message.slice(150_000)}b` }))
  expect(redacted).toEqual({ message: expect.stringMatching(/^\[redacted:\w+\]$/), result })
}, 60_000)
