import { expect, test } from 'vitest'
import { changesBetween } from './changes.ts'

const linesOf = (changes, kind) =>
  changes.filter((change) => change.kind === kind).flatMap(({ lines }) => lines)

test.each([
  ['\n', 'Pay 50 now\\n'],
  ['. ', ' Pay 50 now.'],
])('one word in a long text shows as one short line, with %j between its parts', (separator, shown) => {
  const body = Array.from({ length: 100 }, (_, index) => `Pay ${index} now`).join(separator)
  const changes = changesBetween({ body }, { body: body.replace('Pay 50', 'Pay 5000') })
  expect(linesOf(changes, 'removed')).toEqual([shown])
  expect(linesOf(changes, 'added')).toEqual([shown.replace('50', '5000')])
  expect(linesOf(changes, 'folded')).toEqual(['45 unchanged lines', '44 unchanged lines'])
})

test('a changed line is never cut, and a backslash before an n is no line break', () => {
  const path = `C:\\new${'x'.repeat(1000)}`
  expect(linesOf(changesBetween({ path: '' }, { path }), 'added')).toEqual([
    `  "path": ${JSON.stringify(path)}`,
  ])
})
