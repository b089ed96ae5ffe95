import { spawnSync } from 'node:child_process'
import { expect, onTestFinished, test, vi } from 'vitest'
import { toolboxOf } from '../../../test/support/toolbox.ts'

const running = (command, { env, ...settings } = {}) =>
  toolboxOf({ tools: { t: { process: { command, env } } }, ...settings })
const isAlive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString())

test('gets its arguments as words and on stdin, and only the environment it is given', async () => {
  const script = `console.log(JSON.stringify([process.argv[1], fs.readFileSync(0, 'utf8'), Object.keys(process.env).sort(), process.env.KEY]))`
  const toolbox = await running([process.execPath, '-e', script, 'x={text}'], { env: { KEY: 'secret:key' } })
  const text = '$(id); "secret:key" {text}'
  const { stdout } = JSON.parse((await toolbox.send('t', { text })).result)
  expect(JSON.parse(stdout)).toEqual([
    `x=${text}`,
    JSON.stringify({ text }),
    ['HOME', 'KEY', 'PATH'],
    '[secret:key]',
  ])
  expect(toolbox.get('t').preview({ text }).env).toEqual({ KEY: 'secret:key' })
})

test.each([
  ['{a}', '--force', 'invalid'],
  ['{a}', -5, 'invalid'],
  ['{a}-f', '', 'invalid'],
  ['--{a}', 'force', 'invalid'],
  ['{a}', 'a\0b', 'invalid'],
  ['{a}', ['x'], 'invalid'],
  ['--message={a}', '-x', undefined],
  ['{{print}}', 'unused', undefined],
])('%s with %j is %s', async (word, a, kind) => {
  expect((await running(['true', word])).get('t').vet({ a })?.kind).toBe(kind)
})

test.each([
  ['exit 0', 'executed', 0],
  ['exit 3', 'failed', 3],
  ['kill -9 $$', 'lost', null],
])('%s is %s, though it never reads its input', async (script, status, exit_code) => {
  const outcome = await (await running(['sh', '-c', script])).send('t', { big: 'x'.repeat(1e6) })
  expect([outcome.status, JSON.parse(outcome.result).exit_code]).toEqual([status, exit_code])
})

test('a program that does not exist has failed', async () => {
  const outcome = await (await running(['yesonce-no-such-program'])).send('t')
  expect(outcome).toEqual({ status: 'failed', detail: expect.stringMatching(/^Nothing was run.*ENOENT/) })
})

test('a timeout takes the children too, even those that ignore SIGTERM', async () => {
  const toolbox = await running(['sh', '-c', 'trap "" TERM; sleep 600 & echo $!; wait'])
  const { status, result } = await toolbox.send('t', {}, 2000)
  const child = JSON.parse(result).stdout.trim()
  expect([status, child]).toEqual(['lost', expect.stringMatching(/^\d+$/)])
  await vi.waitFor(() => expect(isAlive(child)).toBe(false), 20_000)
})

test('a daemon that keeps the output open does not hold up the result', async () => {
  const { status, result } = await (await running(['sh', '-c', 'sleep 600 & echo $!'])).send('t')
  onTestFinished(() => void process.kill(Number(JSON.parse(result).stdout)))
  expect(status).toBe('executed')
})

test('output past the limit is cut, and the program still runs to its end', async () => {
  const toolbox = await running(['sh', '-c', 'yes | head -c 3000000; echo ok >&2'], {
    limits: { result_bytes: 4 },
  })
  const result = JSON.stringify({ exit_code: 0, stdout: 'y\ny\n', stderr: 'ok\n' })
  expect(await toolbox.send('t')).toEqual({ status: 'executed', truncated: true, result })
})
