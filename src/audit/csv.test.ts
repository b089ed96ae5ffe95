import { expect, test } from 'vitest'
import { csvLine } from './csv.ts'

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '＝1', '＋1', '－1', '＠1', ' =1', '\n=1', '\u200b=1'])(
  'a cell that starts like a formula is text: %j',
  (cell) => expect(csvLine([cell])).toBe(`"'${cell}"\r\n`),
)

test('control characters are spelt out, for spreadsheets and terminals', () => {
  expect(csvLine(['\t=1', '\r=1', '\0=1', 'a\x1b[2J\u202eb'])).toBe(
    '"\\u0009=1","\\u000d=1","\\u0000=1","a\\u001b[2J\\u202eb"\r\n',
  )
})

test('no cell can break out of its quotes or overflow a spreadsheet', () => {
  expect(csvLine(['a","=1', null, undefined, false, { a: 1 }])).toBe(
    '"a"",""=1","","","false","{""a"":1}"\r\n',
  )
  const line = csvLine([`${'x'.repeat(32_767)}=1+1`])
  expect(line.length).toBeLessThan(32_767)
  expect(line).toMatch(/\[cut: .*\]"\r\n$/)
})
