import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { ECHO_SERVER } from '../settings.ts'
import { PORT } from './serve.ts'

const info = { name: 'proxy', version: '1' }
const upstream = new Client(info)
await upstream.connect(new StdioClientTransport(ECHO_SERVER))

/** The SDK's other way, for servers with no session: a new server and transport for each request. */
const isStateless = process.env.STATELESS === 'true'
const sessions = new Map<unknown, StreamableHTTPServerTransport>()

async function openSession(): Promise<StreamableHTTPServerTransport> {
  const server = new Server(info, { capabilities: { tools: {} } })
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => upstream.callTool(params))
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: isStateless ? undefined : randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
  })
  await server.connect(transport)
  return transport
}

createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  if (request.method === 'GET') return void response.end()
  const transport = sessions.get(request.headers['mcp-session-id']) ?? (await openSession())
  if (isStateless) response.once('close', () => void transport.close())
  await transport.handleRequest(request, response, await json(request))
}).listen(Number(PORT), '127.0.0.1')
