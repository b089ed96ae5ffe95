import { randomUUID } from 'node:crypto'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { McpServer as OldServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server'
import { expect, test, vi } from 'vitest'
import { KEY, recordingServer, toolboxOf } from '../../../test/support/toolbox.ts'

const DONE = { content: [{ type: 'text', text: 'done' }] }
const eventually = (check) => vi.waitFor(check, 30_000)
const callsIn = (requests) => requests.filter(({ body }) => body.includes('"tools/call"'))
const connect = (origin, origins = [origin]) =>
  toolboxOf({ servers: { s: { url: `${origin}/mcp`, headers: { 'X-Key': 'secret:key' } } }, origins })

/** A server of the first SDK, with sessions. `mishap` may answer a request in its place. */
async function serverWithSessions(options = {}) {
  const state = { sessions: new Map(), mishap: undefined }
  const http = await recordingServer(async (seen, response, request) => {
    if (state.mishap && seen.body.includes('tools/call')) return state.mishap(response)
    const id = seen.headers['mcp-session-id']
    if (id && !state.sessions.has(id)) return response.writeHead(404).end()
    let transport = state.sessions.get(id)
    if (!transport) {
      const onsessioninitialized = (session) => state.sessions.set(session, transport)
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized,
        ...options,
      })
      state.mcp = new OldServer({ name: 'old', version: '1' })
      state.mcp.registerTool('work', {}, () => DONE)
      await state.mcp.connect(transport)
    }
    await transport.handleRequest(request, response, seen.body ? JSON.parse(seen.body) : undefined)
  })
  return Object.assign(state, http)
}

test.each([true, false])(
  'calls a server with sessions (JSON answers: %s) and ends the session',
  async (json) => {
    const { origin, requests } = await serverWithSessions({ enableJsonResponse: json })
    const toolbox = await connect(origin)
    expect(await toolbox.send('s__work')).toEqual({ status: 'executed', result: JSON.stringify(DONE) })
    await toolbox.close()
    expect(requests.map(({ headers }) => headers['x-key'])).toEqual(requests.map(() => KEY))
    expect(requests.at(-1).method).toBe('DELETE')
  },
)

test('hears of a new tool', async () => {
  const server = await serverWithSessions()
  const toolbox = await connect(server.origin)
  server.mcp.registerTool('more', {}, () => DONE)
  await eventually(() => {
    server.mcp.sendToolListChanged()
    expect(toolbox.get('s__more')).toBeDefined()
  })
})

test('a forgotten session fails one call, which is not sent again, and a new session follows', async () => {
  const { origin, requests, sessions } = await serverWithSessions()
  const toolbox = await connect(origin)
  sessions.clear()
  expect((await toolbox.send('s__work')).status).toBe('failed')
  await eventually(() => expect(toolbox.servers.get('s').trouble).toBeUndefined())
  expect([(await toolbox.send('s__work')).status, callsIn(requests).length]).toEqual(['executed', 2])
})

test.each([
  ['drops the connection', 'lost', (response) => response.destroy()],
  ['answers 502', 'lost', (response) => response.writeHead(502).end('Bad gateway')],
  [
    'ends the stream early',
    'lost',
    (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(),
  ],
  ['answers 401', 'failed', (response) => response.writeHead(401).end(`Bad key ${KEY}`)],
  ['redirects', 'failed', (response) => response.writeHead(307, { location: '/mcp' }).end()],
])('a server that %s leaves the call %s, sent once', async (_, status, mishap) => {
  const server = await serverWithSessions()
  const toolbox = await connect(server.origin)
  server.mishap = mishap
  expect([(await toolbox.send('s__work')).status, callsIn(server.requests).length]).toEqual([status, 1])
  expect(toolbox.logged.join()).not.toContain('4f9')
})

test('a server that went away keeps its tools, and a call to it has failed', async () => {
  const { origin, stop } = await serverWithSessions()
  const toolbox = await connect(origin)
  stop()
  await eventually(() => expect(toolbox.servers.get('s').trouble).toBeDefined())
  expect(await toolbox.send('s__work')).toEqual({
    status: 'failed',
    detail: expect.stringMatching(/^Nothing was sent/),
  })
})

test('a secret goes to no server outside its origins', async () => {
  const { origin, requests } = await serverWithSessions()
  const toolbox = await connect(origin, [])
  expect([toolbox.servers.get('s').trouble, requests]).toEqual([
    expect.stringContaining('may not be sent'),
    [],
  ])
})

test('speaks the stateless revision to a server that knows no other', async () => {
  const names = ['work']
  const region = { type: 'string', 'x-mcp-header': 'Region' }
  const inputSchema = fromJsonSchema({ type: 'object', properties: { region } })
  const factory = () => {
    const server = new McpServer({ name: 'new', version: '1' })
    for (const name of names) server.registerTool(name, { inputSchema }, () => DONE)
    return server
  }
  const handler = createMcpHandler(factory, { legacy: 'reject' })
  const handle = toNodeHandler(handler)
  const { origin } = await recordingServer((seen, response, request) =>
    handle(request, response, JSON.parse(seen.body)),
  )
  const toolbox = await connect(origin)
  const { status, result } = await toolbox.send('s__work', { region: 'Zürich' })
  expect([status, JSON.parse(result).content, JSON.parse(result).resultType]).toEqual([
    'executed',
    DONE.content,
    undefined,
  ])
  names.push('more')
  await eventually(() => {
    handler.notify.toolsChanged()
    expect(toolbox.get('s__more')).toBeDefined()
  })
})
