import fc from 'fast-check'
import { expect, test } from 'vitest'
import { reveal, revealed } from './reveal.ts'

test.each([
  'Refund 980 EUR on order A-1',
  'select *\n    from orders\n\n\twhere id = 1\r\n',
  'Grüße aus İstanbul, señor – “quoted” 5 m²',
  'Привет, это оса. Καλημέρα. 你好，世界。 שלום',
  '👨‍👩‍👧 ❤️ 👍🏽 1️⃣',
])('ordinary text is left alone: %s', (text) => {
  expect(reveal(text)).toEqual([{ kind: 'text', text }])
})

test.each([
  [`git status${'\n'.repeat(200)}rm -rf /`, 'git status⟦200 line breaks⟧rm -rf /'],
  [`ls${' '.repeat(300)}; rm x`, 'ls⟦300 spaces⟧; rm x'],
  ['admin ', 'admin⟦1 space⟧'],
  ['invoice\u202Efdp.exe', 'invoice⟦U+202E⟧fdp.exe'],
  ['pay\u200B\u200Bpal', 'pay⟦U+200B x2⟧pal'],
  ['\u001B[2Jok\u009B', '⟦U+001B⟧[2Jok⟦U+009B⟧'],
  ['rm x\rls', 'rm x⟦U+000D⟧ls'],
  ['p\u0430ypal.com', 'p\u0430⟦U+0430⟧ypal.com'],
  ['\u0430\u0441\u0435.com', '\u0430⟦U+0430⟧\u0441⟦U+0441⟧\u0435⟦U+0435⟧.com'],
  ['\uFF41dmin', '\uFF41⟦U+FF41⟧dmin'],
  ['hi\u{E0070}\u{E0061}\u{E0079}', 'hi⟦hidden text: pay⟧'],
  ['😀\uFE0F\uFE01\u{E0100}', '😀\uFE0F⟦U+FE01 U+E0100⟧'],
  ['a\uD800b', 'a⟦U+D800⟧b'],
])('%j is shown for what it is', (text, shown) => {
  expect(revealed(text)).toBe(shown)
})

test('nothing is lost, and nothing that a terminal acts on is left', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.constantFrom(...'a а\n\r\t\u001B\u202E\u200D\u0301\uFE0F\u00A0😀\u2028'),
  )
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 60 }), (text) => {
      expect(
        reveal(text)
          .map((segment) => segment.text)
          .join(''),
      ).toBe(text)
      expect(revealed(text).replace(/\r\n|[\n\t]/g, '')).not.toMatch(/[\p{Cc}\u202A-\u202E\u2028]/u)
    }),
    { seed: 4, numRuns: 1000 },
  )
})

test.each([' ', '\n', '\u200B', '\u001B', 'а', '\u0301'])(
  'ten million of %j are handled',
  (character) => {
    expect(reveal(`a${character.repeat(character === 'а' ? 100_000 : 10_000_000)}b`).length).toBeGreaterThan(
      2,
    )
  },
  60_000,
)
