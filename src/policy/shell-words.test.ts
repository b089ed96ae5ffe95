import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shellWords } from './shell-words.ts'

test('splits one plain command', () => {
  expect(shellWords(` git\tcommit -m 'a; $b' "c d" e\\ f '' HEAD~1 --x=ü`)).toEqual([
    'git',
    'commit',
    '-m',
    'a; $b',
    'c d',
    'e f',
    '',
    'HEAD~1',
    '--x=ü',
  ])
})

test.each([
  ...[
    ';b',
    '&& b',
    '| b',
    '&',
    '> b',
    '< b',
    '$(b)',
    '`b`',
    '$B',
    '"$B"',
    '"`b`"',
    '*',
    '?',
    '[a]',
    '{a,b}',
    '~',
    'x=~',
    '=b',
    '# b',
    '!!',
    '(b)',
    '\nb',
    '\rb',
    '\\\nb',
    '\u00A0b',
    '\u202E',
    "'b",
    '"b',
    '\\',
    "'\0'",
  ].map((rest) => `a ${rest}`),
  ...['', ' ', 'A=1 b', 'time b'],
])('refuses %j', (command) => expect(() => shellWords(command)).toThrow())

test('whatever it accepts, a shell splits the same way', () => {
  const tails = fc.sample(fc.string({ unit: fc.constantFrom(...`aab  ''""\\~=:-$*#{},`), maxLength: 9 }), {
    seed: 1,
    numRuns: 5000,
  })
  const accepted = tails.flatMap((tail) => {
    try {
      return [{ tail, words: shellWords(`show x ${tail}`).slice(1) }]
    } catch {
      return []
    }
  })
  expect(accepted.length).toBeGreaterThan(500)
  const script = `show() { printf '<%s>' "$@"; echo; }\n${accepted.map(({ tail }) => `show x ${tail}`).join('\n')}\n`
  const printed = execFileSync('sh', { input: script, encoding: 'utf8' }).trimEnd().split('\n')
  expect(printed).toEqual(accepted.map(({ words }) => words.map((word) => `<${word}>`).join('')))
})
