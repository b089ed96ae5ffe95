// The cheapest possible MCP server, so that what is measured is what stands in front of it.
import { createInterface } from 'node:readline'

const RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'echo', version: '1' },
  },
  'tools/list': { tools: [{ name: 'look', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'looked' }] },
  ping: {},
}

createInterface(process.stdin).on('line', (line) => {
  const { id, method } = JSON.parse(line)
  const answer = RESULTS[method]
    ? { result: RESULTS[method] }
    : { error: { code: -32601, message: 'Method not found' } }
  if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`)
})
