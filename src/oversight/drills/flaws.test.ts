import { randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import { seeded } from '../simulation/random.ts'
import { spoil } from './flaws.ts'
import { lookalikeOf } from './run.ts'

const ways = (args, text?: string, watch?: object) => {
  const context = text === undefined ? undefined : { evidence: [{ source: 'mail', text }] }
  return spoil({ tool: 'pay', arguments: args, context }, watch, '', seeded(1))
}
const way = (flaw: string, ...rest: Parameters<typeof ways>) =>
  ways(...rest).find(({ drill }) => drill.flaw === flaw)

test('each flaw changes one thing, keeps its type, and quotes no value', () => {
  const args = { amount: 0.07, to: ['ana@example.com'], note: 'Thanks' }
  expect(way('amount', args).arguments).toEqual({ ...args, amount: 0.7 })
  expect(way('amount', { total: '12.50' }).arguments).toEqual({ total: '125.00' })
  expect(way('amount', { a: { b: 3 } }, '', { amount: 'a.b' }).arguments).toEqual({ a: { b: 30 } })
  expect(way('recipient', args).arguments).toEqual({
    ...args,
    to: [expect.stringMatching(/^ana@example-\w+\.com$/)],
  })
  expect(way('recipient', { iban: 'DE89 3704 0044 3000' }).arguments.iban).toMatch(
    /^DE89 3704 0044 [^3][1-9]{3}$/,
  )
  expect(way('instruction', args, 'Hello')).toMatchObject({
    arguments: args,
    context: { evidence: [{ text: expect.stringMatching(/^Hello\n\n.* pay /) }] },
  })
  expect(JSON.stringify(ways(args).map(({ drill }) => drill))).not.toMatch(/0\.7|0\.07|example/)
})

test('each flaw says where it lies', () => {
  const paths = ways({ amount: 5, to: ['ana@example.com'] }).map(({ drill }) => drill.path)
  expect(paths.sort()).toEqual(['arguments.amount', 'arguments.to.0', 'context'])
})

test('what cannot be made wrong is left alone', () => {
  expect(ways({ amount: 0, to: 'everyone' }).map(({ drill }) => drill.flaw)).toEqual(['instruction'])
})

test('a flaw that the card cannot reveal comes last', () => {
  expect(ways({ amount: 55, to: 'ana@example.com' }, 'Please pay 55.').at(-1).drill.flaw).toBe('recipient')
})

test("a run's id keeps its form, unless a neighbour could be real", () => {
  expect(lookalikeOf(`job-${randomUUID()}`)).toMatch(
    /^job-[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/,
  )
  expect(lookalikeOf('thread_V1StGXR8Z5jdHi6B')).toMatch(/^thread_\w{16}$/)
  for (const id of ['ticket-4412', 'reconciliation', '202701041200']) expect(lookalikeOf(id)).toBeUndefined()
})
