import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cut, parseExact, sameJson, toArguments } from './json.ts'

test.each([
  ['9007199254740993', '9007199254740993'],
  ['-1234567890123456789', '-1234567890123456789'],
  ['0.1234567890123456789', '0.1234567890123456789'],
  ['1e999', '1e999'],
  ['1e-999', '1e-999'],
  ['9007199254740991', 9007199254740991],
  ['1.500000000000000000000', 1.5],
  ['0.0000000000000000', 0],
  ['"a \\" 9007199254740993 \\\\"', 'a " 9007199254740993 \\'],
])('%s is read as %j', (text, value) => {
  expect(parseExact(`["\\\\", ${text}]`)).toEqual(['\\', value])
})

test('whatever JavaScript wrote is read as JSON.parse reads it', () => {
  const same = (value) => {
    const text = JSON.stringify([value, '1234567890123456789'])
    expect(parseExact(text)).toEqual(JSON.parse(text))
  }
  fc.assert(fc.property(fc.jsonValue(), same), { seed: 1 })
})

test('a result of many megabytes of escapes is read', () => {
  const text = '"\\'.repeat(2_000_000)
  expect(parseExact(`[${JSON.stringify(text)},9007199254740993]`)).toEqual([text, '9007199254740993'])
})

test.each([Number.NaN, Number.POSITIVE_INFINITY, 2 ** 53, 5n])('the argument %s is refused', (id) => {
  expect(() => toArguments({ to: [{ id }] })).toThrow('Send it as a string')
})

test.each([undefined, null, [], 'text'])('%j is not arguments', (value) => {
  expect(() => toArguments(value)).toThrow('must be an object')
})

test('a cut is marked and splits no character', () => {
  expect(cut('a😀b', 2)).toBe('a\uFFFD\n[cut: 2 more characters]')
  expect(cut('ab', 2)).toBe('ab')
})

test('the order of keys does not matter, that of items does', () => {
  expect(sameJson({ a: 1, b: { c: 2, d: 3 } }, { b: { d: 3, c: 2 }, a: 1 })).toBe(true)
  expect(sameJson([1, 2], [2, 1])).toBe(false)
})
