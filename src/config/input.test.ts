import { expect, test } from 'vitest'
import { compileInputCheck } from './input.ts'

const field = (schema, more = {}, options = {}) => {
  const check = compileInputCheck({ type: 'object', properties: { a: schema }, ...more }, options)
  return (a) => check({ a })
}

test('neither coerces nor fills in defaults', () => {
  const check = compileInputCheck({ properties: { n: { type: 'number' }, d: { default: 1 } } })
  const args = { n: '750' }
  expect(check(args)).toBe('arguments.n must be number.')
  expect(args).toEqual({ n: '750' })
})

test('reads draft-07 and 2020-12', () => {
  const draft7 = field(
    { items: [{ type: 'string' }] },
    { $schema: 'http://json-schema.org/draft-07/schema#' },
  )
  for (const check of [draft7, field({ prefixItems: [{ type: 'string' }] })]) {
    expect([check(['x', 1]), check([1])]).toEqual([undefined, 'arguments.a.0 must be string.'])
  }
})

test('is not fooled by inherited names, $async or a shared $id', () => {
  expect(compileInputCheck({ required: ['constructor'] })({})).toContain('constructor')
  expect(field({ type: 'string' }, { $async: true })(1)).toBeDefined()
  expect(field({ type: 'string' }, { $id: 'same' })(1)).toBeDefined()
  expect(field({ type: 'number' }, { $id: 'same' })(1)).toBeUndefined()
})

test('follows references, also to the root', () => {
  const check = field({ $ref: '#/$defs/tree' }, { $defs: { tree: { $ref: '#' } } })
  expect([check({ a: {} }), check({ a: 1 })]).toEqual([undefined, 'arguments.a.a must be object.'])
})

test('patterns, formats and uniqueItems cope with large input', () => {
  expect(field({ pattern: '^(a+)+$' })(`${'a'.repeat(100_000)}!`)).toContain('pattern')
  expect(field({ pattern: '^\\u0061$' })('a')).toBeUndefined()
  expect(field({ format: 'url' })(`http://${'a:'.repeat(200_000)} `)).toContain('format')
  const items = Array.from({ length: 50_000 }, (_, n) => ({ n, m: 0 }))
  const unique = field({ uniqueItems: true })
  expect([unique(items), unique([...items, { m: 0, n: 7 }])]).toEqual([
    undefined,
    'arguments.a must not repeat an item.',
  ])
})

test('cents are multiples of 0.01', () => {
  expect([19.99, 19.991].map(field({ multipleOf: 0.01 }))).toEqual([
    undefined,
    expect.stringContaining('multiple'),
  ])
})

test("what it cannot check is refused in the configuration, and left to the server in a server's schema", () => {
  for (const schema of [{ pattern: '^(?!a)' }, { format: 'colour' }, { maximun: 1 }]) {
    expect(() => field(schema, {}, { strict: true })).toThrow()
    expect(field(schema)('b')).toBeUndefined()
  }
})
