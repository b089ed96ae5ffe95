import fc from 'fast-check'
import { expect, test } from 'vitest'
import { leavesOf, leavesOfText } from './leaves.ts'

test('leaves come in order with their paths, and keys when asked', () => {
  const value = { to: [{ email: 'a' }, null, [], 7], '': true }
  expect([...leavesOf(value)]).toEqual([
    { path: 'to.0.email', value: 'a' },
    { path: 'to.3', value: 7 },
  ])
  expect([...leavesOf(value, '', true)].map((leaf) => leaf.value)).toEqual(['to', 'email', 'a', 7, ''])
})

test('JSON text has the leaves of its value', () => {
  fc.assert(
    fc.property(fc.json(), (json) => {
      const value = JSON.parse(json)
      expect([...leavesOfText(JSON.stringify(value, null, 1))]).toEqual(
        [...leavesOf(value)].map((leaf) => ({ ...leaf, value: String(leaf.value) })),
      )
    }),
    { seed: 7, numRuns: 500 },
  )
})

test('text keeps every digit, and what parsing would drop', () => {
  const json = '{"id":1234567890123456789,"a":"x","a":"y","__proto__":{"b":"z"}}'
  expect([...leavesOfText(json)].map(({ value }) => value)).toEqual(['1234567890123456789', 'x', 'y', 'z'])
})
