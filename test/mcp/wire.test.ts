import { request } from 'node:http'
import { describe, expect, onTestFinished, test } from 'vitest'
import { TEAM, TestGateway } from '../support/gateway.ts'
import { pendingAbout, textOf } from '../support/mcp-clients.ts'
import { unrulyServer } from '../support/mcp-servers.ts'

const STATELESS = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
}
const message = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params })
const call = (name, args = {}) => message('tools/call', { name, arguments: args })
const withArguments = (text) => JSON.stringify(call('s__echo', 'ARGS')).replace('"ARGS"', text)

async function start(settings = {}) {
  const server = unrulyServer()
  const gateway = await TestGateway.start({
    agents: { ...TEAM.agents, narrow: { owner: 'dana', tools: ['s__pid'] } },
    servers: { s: server.entry, twin: server.entry },
    tools: {
      's__*': { approval: 'none', reason: 'Test.' },
      s__hang: { approval: 'before_call', reason: 'Test.' },
      Bash: { caller: true, approval: 'none', reason: 'Test.' },
    },
    ...settings,
  })
  onTestFinished(() => gateway.stop())
  const send = (body, headers, who = 'bot', path = '/mcp') => gateway.post(who, path, body, headers)
  return { ...server, gateway, send }
}

describe('nothing gets round the gate', () => {
  test('not a message of any other shape', async () => {
    const { send, calls } = await start({ limits: { request_bytes: 2000 } })
    const { id: _, ...notification } = call('s__echo')
    const routed = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call' }
    const stateless = message('tools/call', { name: 's__echo', _meta: STATELESS })
    for (const [body, status, words, headers] of [
      [[call('s__echo')], 400, 'Batches'],
      [notification, 202, ''],
      [{ jsonrpc: '2.0', id: 1, result: {} }, 202, ''],
      [{ ...call('s__echo'), id: null }, 400, 'JSON-RPC'],
      [{ ...call('s__echo'), method: 'Tools/Call' }, 200, 'Method not found'],
      [message('constructor', {}), 200, 'Method not found'],
      [call('s__echo', '{}'), 200, 'an object of'],
      [call('s__echo', null), 200, 'an object of'],
      [call('s__echo', { text: 5 }), 200, 'must be string'],
      [call('s__echo\0'), 200, 'control characters'],
      [call('Bash'), 200, 'Unknown tool'],
      [call('s__nothing'), 200, 'Unknown tool'],
      ['{"jsonrpc":', 400, 'not JSON'],
      ['', 400, 'JSON-RPC'],
      [withArguments('{"a":1,"a":1}'), 400, 'appears twice'],
      [withArguments('{"a":1234567890123456789}'), 400, 'as a string'],
      [withArguments(`{"a":${'['.repeat(70)}${']'.repeat(70)}}`), 413, 'nested'],
      [call('s__echo', { text: 'x'.repeat(2000) }), 413, '2000 bytes'],
      [call('s__echo'), 400, 'Unsupported protocol version', { 'mcp-protocol-version': '1999-01-01' }],
      [stateless, 400, '-32020', routed],
      [stateless, 400, '-32020', { ...routed, 'mcp-name': 's__pid' }],
    ]) {
      expect(await send(body, headers)).toMatchObject({ status, text: expect.stringContaining(words) })
    }
    expect(calls()).toEqual([])
  })

  test('not a person, a stranger, a web page or another host name', async () => {
    const { gateway, send, calls } = await start({ mcp: { hosts: ['Gate.internal'] } })
    const statusAt = (host) =>
      new Promise((resolve) => {
        const headers = { host, authorization: `Bearer ${gateway.tokens.bot}` }
        request(`${gateway.url}/mcp`, { method: 'POST', headers, agent: false }, (response) =>
          resolve(response.resume().statusCode),
        ).end(JSON.stringify(message('ping')))
      })
    expect((await send(call('s__echo'), {}, 'dana')).status).toBe(403)
    expect((await send(call('s__echo'), {}, 'made-up')).status).toBe(401)
    for (const origin of ['https://example.org', 'null'])
      expect((await send(call('s__echo'), { origin })).status).toBe(403)
    expect((await send(call('echo'), {}, 'bot', '/mcp/constructor')).status).toBe(404)
    expect([await statusAt('example.org'), await statusAt('gate.internal:80'), calls()]).toEqual([
      403,
      200,
      [],
    ])
  })

  test('not an agent without the grant, which also sees no other agent’s actions', async () => {
    const { gateway, send, calls } = await start()
    const namesFor = async (who) =>
      (await send(message('tools/list'), {}, who)).body.result.tools.map(({ name }) => name)
    expect(await namesFor('narrow')).toEqual(['s__pid', 'yesonce_wait', 'yesonce_history'])
    expect(await namesFor('bot')).toEqual(expect.arrayContaining(['s__echo', 'twin__echo']))
    expect(await namesFor('bot')).not.toContain('Bash')
    const denied = await send(call('echo'), {}, 'narrow', '/mcp/s')
    expect([denied.body.result._meta['yesonce/action'].status, calls()]).toEqual(['denied', []])
    const { action_id } = await gateway.propose('s__echo', { text: 'private' })
    expect(textOf((await send(call('yesonce_wait', { action_id }), {}, 'narrow')).body.result)).toContain(
      'no such action',
    )
  })
})

test('results and errors pass byte for byte', async () => {
  const { send } = await start()
  const text = '{"content":[],"structuredContent":{"id":1234567890123456789},"unknown":1.0}'
  expect((await send(call('s__raw', { text }))).text).toBe(`{"jsonrpc":"2.0","id":1,"result":${text}}`)
  expect((await send(call('s__refuse'))).body.error).toEqual({
    code: -32011,
    message: 'Out of stock',
    data: { left: 0 },
  })
})

test('a cut result says so, and a crash says that the outcome is unknown', async () => {
  const { send, calls } = await start({ limits: { result_bytes: 50 } })
  expect(textOf((await send(call('s__big', { size: 500 }))).body.result)).toMatch(/^x{50}\n.*is cut/s)
  const { result } = (await send(call('s__crash'))).body
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining('Do not send it again')])
  expect(calls()).toEqual(['big', 'crash'])
})

test('a cancellation counts in its own session only, even if it overtakes the call; a lost connection is none', async () => {
  const { gateway, send } = await start()
  const cancelling = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } }
  const connection = new AbortController()
  const held = fetch(`${gateway.url}/mcp`, {
    method: 'POST',
    headers: { authorization: `Bearer ${gateway.tokens.bot}`, 'mcp-session-id': 'one' },
    body: JSON.stringify(call('s__hang', { text: 'kept' })),
    signal: connection.signal,
  }).then((response) => response.text())
  const kept = await pendingAbout(gateway, 'kept')
  await send(cancelling, { 'mcp-session-id': 'one' }, 'narrow')
  await send(cancelling, { 'mcp-session-id': 'two' })
  connection.abort()
  await expect(held).rejects.toThrow()
  await send(call('s__hang', { text: 'overtaken' }), { 'mcp-session-id': 'two' })
  const { actions } = (await gateway.get('dana', '/v1/actions')).body
  expect(actions).toMatchObject([
    { status: 'cancelled' },
    { action_id: kept.action_id, status: 'pending_approval' },
  ])
})

test('the bridge lets the gateway judge the very text, and answers every request', async () => {
  const { gateway, calls } = await start()
  const lines = ['\ufeffnot json', JSON.stringify([call('s__echo')]), withArguments('{"a":1,"a":2}')]
  const { code, stdout } = await gateway.cli(['mcp'], 'bot', `${lines.join('\r\n')}\r\n`)
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(answers).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: null, error: { code: -32600 } },
    { id: 1, error: { message: expect.stringContaining('appears twice') } },
  ])
  expect([code, calls()]).toEqual([0, []])
  expect(await gateway.cli(['mcp'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('YESONCE_TOKEN'),
  })
})
