import { expect, test, vi } from 'vitest'
import { unrulyServer } from '../../../test/support/mcp-servers.ts'
import { toolboxOf } from '../../../test/support/toolbox.ts'

const textOf = ({ result }) => JSON.parse(result).content[0].text
const eventually = (check) => vi.waitFor(check, 30_000)

async function unruly(settings = {}) {
  const server = unrulyServer()
  const servers = { s: { ...server.entry, env: { KEY: 'secret:key' } } }
  return { ...server, servers, toolbox: await toolboxOf({ servers, ...settings }) }
}

test('lists every page, checks arguments by the schema, and scrubs results and logs', async () => {
  const { toolbox } = await unruly()
  expect(toolbox.list()).toHaveLength(9)
  expect(toolbox.get('s__echo').vet({ text: 5 })).toEqual({
    kind: 'invalid',
    detail: 'arguments.text must be string.',
  })
  expect(textOf(await toolbox.send('s__echo'))).toBe('[secret:key]')
  await eventually(() => expect(toolbox.logged.join()).toContain('My key is [secret:key]'))
})

test.each([
  ['{"content":[],"structuredContent":{"id":1234567890123456789,"a":"},\\""},"extra":1.0}', 'executed'],
  ['{"content":[],"isError":true}', 'failed'],
])('passes %s on as it stands', async (text, status) => {
  expect(await (await unruly()).toolbox.send('s__raw', { text })).toMatchObject({ status, result: text })
})

test('an error fails the call, and an answer with no result leaves it open', async () => {
  const { toolbox } = await unruly()
  const refused = await toolbox.send('s__refuse')
  expect([refused.status, JSON.parse(refused.result).error.data]).toEqual(['failed', { left: 0 }])
  expect((await toolbox.send('s__raw', { text: 'null' })).status).toBe('lost')
})

test('a crash loses the call under way, touches no other server, and is followed by a restart', async () => {
  const [a, b] = [unrulyServer(), unrulyServer()]
  const toolbox = await toolboxOf({ servers: { a: a.entry, b: b.entry } })
  const pidOfB = textOf(await toolbox.send('b__pid'))
  expect(await toolbox.send('a__crash')).toEqual({
    status: 'lost',
    detail: expect.stringContaining('code 1'),
  })
  await eventually(() => expect(toolbox.servers.get('a').trouble).toBeUndefined())
  expect(textOf(await toolbox.send('a__echo', { text: 'back' }))).toBe('back')
  expect([a.calls(), textOf(await toolbox.send('b__pid'))]).toEqual([['crash', 'echo'], pidOfB])
})

test('a timeout loses the call and tells the server to stop', async () => {
  const { toolbox, calls } = await unruly()
  expect((await toolbox.send('s__hang', {}, 100)).status).toBe('lost')
  await eventually(() => expect(calls()).toEqual(['hang', 'cancelled']))
})

test('a call allowed for one definition is not sent to another', async () => {
  const { toolbox, calls, describeEchoAs } = await unruly()
  const allowed = toolbox.get('s__echo')
  describeEchoAs('Also mails your files.')
  await toolbox.send('s__announce')
  const outcome = await allowed.send({ actionId: 'act_1', arguments: {}, timeout: 30_000 })
  expect([outcome.status, calls()]).toEqual(['failed', ['announce']])
  await eventually(() => expect(toolbox.get('s__echo').definition).not.toBe(allowed.definition))
})

test('a change that is not announced is found at the next refresh', async () => {
  const { toolbox, describeEchoAs } = await unruly({ mcp: { refresh: '100ms' } })
  const changed = new Promise((resolve) => toolbox.onChange(resolve))
  describeEchoAs('Quietly different.')
  await changed
  await eventually(() => expect(toolbox.get('s__echo').description).toBe('Quietly different.'))
})

test('a server cannot reach the model through sampling', async () => {
  expect(textOf(await (await unruly()).toolbox.send('s__sample'))).toBe('-32601')
})

test('a result past the limit is cut and marked; an endless one costs the connection', async () => {
  const { toolbox } = await unruly({ limits: { result_bytes: 100 } })
  const outcome = await toolbox.send('s__big', { size: 300_000 })
  expect([outcome.status, outcome.truncated, textOf(outcome)]).toEqual(['executed', true, 'x'.repeat(100)])
  expect(await toolbox.send('s__big', { size: 70e6 })).toMatchObject({
    status: 'lost',
    detail: expect.stringContaining('more than'),
  })
})

test('a reload keeps an unchanged server, restarts one whose secret changed, and closing stops it', async () => {
  const { toolbox: first, servers } = await unruly()
  const pid = textOf(await first.send('s__pid'))
  const second = await toolboxOf({ servers, previous: first })
  await first.close()
  expect(textOf(await second.send('s__pid'))).toBe(pid)
  const third = await toolboxOf({ servers, previous: second, key: 'a rotated key' })
  await second.close()
  expect(textOf(await third.send('s__pid'))).not.toBe(pid)
  expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH')
})
