import fc from 'fast-check'
import { expect, test } from 'vitest'
import { RawJson, stringify } from './raw-json.ts'
import { parseStrictJson } from './strict-json.ts'
import { fillSentence } from './template.ts'

const parse = (text: string, verbatim?: string) => parseStrictJson(text, { nesting: 8, verbatim })

test.each([
  ['{"a":1,"a":1}', /"a" appears twice/],
  ['{"a":1,"\\u0061":2}', /"a" appears twice/],
  ['[{"x":{"b":"\\\\","b":2}}]', /"b" appears twice/],
  ['{"id":1234567890123456789}', /Send it as a string/],
  ['{"id":-9007199254740993}', /Send it as a string/],
  ['{"id":1000000000000000000000}', /Send it as a string/],
  ['[1e400]', /lose digits/],
  ['[1e-400]', /lose digits/],
  ['[0.1234567890123456789012]', /lose digits/],
  ['["\\ud800"]', /surrogate/],
  ['{"__proto__":{}}', /__proto__/],
  ['[[[[[[[[[]]]]]]]]]', /more than 8 levels/],
  ['{"a":"b', /not JSON/],
  ['{"a":1}}', /not JSON/],
  [',"a"', /not JSON/],
])('refuses %s', (text, cause) => {
  expect(() => parse(text)).toThrow(cause)
})

test('reads what JSON.stringify writes, and meets any other text with a refusal at worst', () => {
  const plain = fc.jsonValue({ maxDepth: 5 }).map((value) => JSON.stringify(value))
  fc.assert(
    fc.property(
      plain.filter((text) => !/__proto__|\d{16}/.test(text)),
      (text) => {
        expect(parse(text).value).toEqual(JSON.parse(text))
      },
    ),
    { seed: 1, numRuns: 500 },
  )
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'{}[]",:\\u1e-.a') }), (text) => {
      try {
        parse(text, 'a')
      } catch (error) {
        expect(error).toHaveProperty('code')
      }
    }),
    { seed: 2, numRuns: 3000 },
  )
})

test.each(['49.99', '1.0', '1e3', '0.30000000000000004', '9007199254740991', '-0', '12.500000000000000000'])(
  'accepts %s',
  (number) => {
    expect(parse(`[${number}]`).value).toEqual([Number(number)])
  },
)

test('a verbatim member keeps every digit on its way in and out', () => {
  const { verbatim } = parse(
    '{"result":\n {"id":\n1234567890123456789, "s":"}$&"} ,"status":"executed"}',
    'result',
  )
  expect(stringify({ r: new RawJson(verbatim as string) })).toBe(
    '{"r":{"id":1234567890123456789, "s":"}$&"}}',
  )
})

test('a sentence shows cents as money and never guesses', () => {
  const args = { a: 4900, b: -5, c: 1.5, to: [{ email: 'x@example.com' }] }
  expect(fillSentence('{a|cents} {b|cents} {c|cents} {to.0.email} {constructor}', args)).toBe(
    '49.00 -0.05 1.5 cents x@example.com (no constructor)',
  )
})
