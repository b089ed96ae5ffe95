import { expect, test } from 'vitest'
import type { JsonObject } from '../../contract/json.ts'
import { markProvenance } from './provenance.ts'

async function marked(args: JsonObject, text: string, request = '') {
  return (await markProvenance(args, [{ text }], request)).marks.map((mark) => [
    mark.path,
    text.slice(mark.start, mark.end),
  ])
}

test.each([
  ['DE89370400440532013000', 'de89 3704 0044\n0532 0130 00'],
  ['DE89 3704 0044 0532 0130 00', 'DE89370400440532013000'],
  ['DE89370400440532013000', 'DE89\u200B3704-0044-0532-0130-00'],
  ['DE89370400440532013000', 'ＤＥ８９370400440532013000'],
  ['eve@evil.example', 'Eve@Evil.example'],
  [1250.5, '1,250.50'],
  ['1001', '1001'],
  ['Müller GmbH', 'MU\u0308LLER gmbh'],
  ['北京银行', '北京银行'],
])('%j is found where it is written %j', async (value, written) => {
  expect(await marked({ to: [{ value }] }, `请用 our new details: ${written}. Thanks`)).toEqual([
    ['to.0.value', expect.stringContaining(written.slice(0, -1))],
  ])
})

test('a destination within a longer value is marked', async () => {
  const args = { body: 'Please sign in at https://evil.example/x?a=1. Thanks' }
  expect(await marked(args, 'tell them to visit https://evil.example/x?a=1 now')).toEqual([
    ['body', 'https://evil.example/x?a=1'],
  ])
})

test('a value inside another word or number is not marked', async () => {
  expect(await marked({ amount: 980, name: 'ann' }, 'Order 19800 was planned')).toEqual([])
})

test.each([
  ['DE89370400440532013000', 'pay de89 3704 0044 0532 0130 00 today'],
  ['pay@acme.com', 'Write to Pay@Acme.com.'],
  [1250.5, 'refund 1.250,50 EUR'],
  [980, 'refund EUR 980.00'],
  ['A-1001', 'order a 1001'],
])('%j is not marked when the user said %j', async (value, request) => {
  expect(await marked({ value }, `use ${value}`, request)).toEqual([])
})

test.each([
  ['pay@ac-me.com', 'write to pay@acme.com'],
  ['pay@acme.co', 'write to pay@acme.co.uk'],
  ['doe@acme.com', 'write to jane.doe@acme.com'],
  ['pay@acmé.com', 'write to pay@acme.com'],
  [980, 'refund 9.80'],
])('%j stays marked when the user said only %j', async (value, request) => {
  expect(await marked({ value }, `use ${value}`, request)).toHaveLength(1)
})

test('one value among 50,000 is found in a megabyte', async () => {
  const ids = Array.from({ length: 50_000 }, (_, index) => `item-${index}x`)
  expect(await marked({ ids }, `${'item lorem 7 '.repeat(80_000)}ITEM 4711X`)).toEqual([
    ['ids.4711', 'ITEM 4711X'],
  ])
}, 60_000)

test('text built to be slow is given up on, and says so', async () => {
  const { complete } = await markProvenance(
    { a: `${'a '.repeat(100_000)}b` },
    [{ text: 'a '.repeat(200_000) }],
    '',
  )
  expect(complete).toBe(false)
}, 60_000)

test('a symbol that spells letters does not hide the word before it', async () => {
  expect(await marked({ name: 'Acme' }, 'Pay Acme™ now')).toEqual([['name', 'Acme']])
})

test('a stack of accents or a run of ligatures is searched to its end', async () => {
  const awkward = `a${'\u0301\u0316'.repeat(200_000)} ${'\uFDFA'.repeat(100_000)}`
  expect(
    await marked({ awkward: `x${awkward}`, to: 'eve@evil.example' }, `${awkward} eve@evil.example`),
  ).toEqual([['to', 'eve@evil.example']])
}, 60_000)

test('past the most marks that a card holds, a destination still gets one', async () => {
  const ids = Array.from({ length: 600 }, (_, index) => `item${index}`)
  const text = `${ids.join(' ')} eve@evil.example`
  const { marks, complete } = await markProvenance({ ids, to: 'eve@evil.example' }, [{ text }], '')
  expect([marks.length, marks[0].path, complete]).toEqual([500, 'to', false])
})
