import { expect, test } from 'vitest'
import { formatJson, parseJson } from './json.ts'

test.each(['1234567890123456789', '0.12345678901234567890', '9007199254740993', '1e400', '1e-400'])(
  'a result keeps every digit of %s',
  (digits) => {
    expect(formatJson(parseJson(`{"n":${digits}}`))).toContain(digits)
  },
)

test('no argument can pose as a number, or vanish into the prototype', () => {
  const text = '{"a":{"isLosslessNumber":true,"value":"1"},"__proto__":{"b":1},"iban":"89370400440532013000"}'
  expect(JSON.stringify(parseJson(text))).toBe(text)
})
