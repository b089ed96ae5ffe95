import { expect, test } from 'vitest'
import { applyDrafts, fieldsOf, readJson } from './fields.ts'

const schema = {
  required: ['order', 'amount'],
  properties: {
    order: { type: 'string' },
    amount: { type: 'number' },
    speed: { enum: ['slow', 'fast'] },
    notify: { type: 'boolean' },
  },
}
const args = { order: '0042', amount: 120, note: 'one\r\ntwo', lines: [1] }
const edit = (drafts, from = args) =>
  applyDrafts(from, fieldsOf(schema, from), new Map(Object.entries(drafts)))

test('the form has the arguments given, then the rest of the schema', () => {
  expect(fieldsOf(schema, args).map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    'order text',
    'amount number',
    'note text',
    'lines json',
    'speed choice',
    'notify choice',
  ])
})

test('only what was touched changes, and each value keeps its type', () => {
  expect(edit({ order: '0043', speed: '"fast"', notify: 'false' }).arguments).toEqual({
    ...args,
    order: '0043',
    speed: 'fast',
    notify: false,
  })
})

test('emptying an optional field leaves the argument out', () => {
  expect(edit({ note: '' }).arguments).not.toHaveProperty('note')
})

test.each(['1,250', '12,50', '', '1e3', '0x10', '012', 'null', '12345678901234567890'])(
  'the amount “%s” is refused, not guessed at',
  (amount) => {
    expect([...edit({ amount }).errors.keys()]).toEqual(['amount'])
  },
)

test('an argument named __proto__ survives an edit', () => {
  const text = '{"__proto__":{"a":1},"amount":2}'
  expect(JSON.stringify(edit({ amount: '2' }, JSON.parse(text.replace('2', '1'))).arguments)).toBe(text)
  expect(JSON.stringify(readJson(text).arguments)).toBe(text)
})

test.each(['{"a":1,"a":2}', '{"id":1234567890123456789}', '[]', 'null', '{'])(
  'the JSON %s is refused',
  (text) => {
    expect(readJson(text).errors.size).toBe(1)
  },
)
