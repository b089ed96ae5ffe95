import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Command } from 'commander'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { parse } from 'yaml'
import { compileInputCheck } from '../../config/input.ts'
import { addCommands } from './commands.ts'

let folder = ''
let file = ''
beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'yesonce-init-'))
  file = join(folder, 'yesonce.yaml')
  await run('init')
})
afterEach(() => rmSync(folder, { recursive: true }))

async function run(...words) {
  const printed = []
  const record = (text) => printed.push(text) > 0
  const spies = [vi.spyOn(process.stdout, 'write'), vi.spyOn(console, 'error')]
  for (const spy of spies) spy.mockImplementation(record)
  try {
    const program = new Command()
    addCommands(program)
    await program.parseAsync([...words, '--config', file], { from: 'user' })
    return printed.join('')
  } finally {
    for (const spy of spies) spy.mockRestore()
  }
}
const edit = (change) => writeFileSync(file, change(readFileSync(file, 'utf8')))

test('the starter passes check --strict, also with its commented example switched on', async () => {
  expect(await run('check', '--strict')).toMatch(
    /add_note +process +before_call .* me +Changes a file.[\s\S]*3 tests passed/,
  )
  edit((text) => text.replace(/^ {2}# /gm, '  ').replace(/^# (secrets| {2}billing_key)/gm, '$1'))
  expect(await run('check', '--strict')).toContain('4 tools')
})

test('init never overwrites', async () => {
  writeFileSync(file, 'mine')
  await expect(run('init')).rejects.toThrow('already exists')
  expect(readFileSync(file, 'utf8')).toBe('mine')
  expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toContain('audit.key')
})

test('the JSON Schema accepts the starter and catches a misspelling', async () => {
  const schema = readFileSync(join(folder, 'yesonce.schema.json'), 'utf8')
  expect(await run('schema')).toBe(schema)
  const check = compileInputCheck(JSON.parse(schema))
  const text = readFileSync(file, 'utf8')
  expect(check(parse(text))).toBeUndefined()
  expect(check(parse(text.replace('expires_in', 'expire_in')))).toContain('expire_in')
})

test('only --strict fails on a warning', async () => {
  edit((text) => text.replace('expires_in: 15m', 'review_by: 2020-01-01'))
  expect(await run('check')).toMatch(/warning: .*yesonce.yaml:\d+:5: .*due on 2020-01-01/)
  await expect(run('check', '--strict')).rejects.toThrow('1 warning')
})

test.each([
  ['{ tool: get_time, expect: deny }', /:\d+:5: tests\[3\]: Expected deny, but the verdict is none/],
  ['{ tool: add_note, expect: deny }', /invalid: .*'text'/],
  ['{ tool: get_tme, expect: none }', /Did you mean "get_time"/],
  ['{ tool: get_time, expect: none, because: [storm] }', /Expected \[storm\] to apply/],
  ['{ tool: add_note, arguments: { text: a }, spent: { strom: 1 }, expect: deny }', /Did you mean "storm"/],
])('check fails on the test %s', async (line, message) => {
  appendFileSync(file, `  - ${line}\n`)
  await expect(run('check')).rejects.toThrow(message)
})

test('explain shows the verdict, who must approve, and each rule and limit', async () => {
  expect(await run('explain', 'add_note', '{"text":"Hi"}')).toMatch(
    /^before_call:[\s\S]*Needs me[\s\S]*passwords +no match[\s\S]*storm +1 +20/,
  )
  const json = await run('explain', 'add_note', '{"text":"Hi"}', '--spent', 'storm=20', '--json')
  expect(JSON.parse(json)).toMatchObject({ approval: 'deny', limit_totals: { storm: 21 } })
  await expect(run('explain', 'add_note', '{text')).rejects.toThrow('JSON object')
  await expect(run('explain', 'add_note', '{"text":1}')).rejects.toThrow('must be string')
})
