import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { onTestFinished, vi } from 'vitest'
import { BIN } from './cli.ts'

const INFO = { name: 'test', version: '1' }

/** The official clients: the first SDK, and the second on the older and on the stateless revision. */
const SDKS = ['v1', 'v2', 'v2 stateless']
export const CLIENTS = SDKS.flatMap((sdk) => ['http', 'bridge'].map((door) => ({ sdk, door })))

/** `target` is `{url, headers}` or `{command, args, env}`. */
export async function connectClient(sdk, target, onToolsChanged = undefined) {
  const isOld = sdk === 'v1'
  const options = {
    versionNegotiation: sdk === 'v2 stateless' ? { mode: { pin: '2026-07-28' } } : undefined,
    listChanged: onToolsChanged && {
      tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged },
    },
  }
  const client = new (isOld ? OldClient : Client)(INFO, options)
  const transport = target.url
    ? new (isOld ? OldHttp : StreamableHTTPClientTransport)(new URL(target.url), {
        requestInit: { headers: target.headers },
      })
    : new (isOld ? OldStdio : StdioClientTransport)({ ...target, stderr: 'ignore' })
  await client.connect(transport)
  onTestFinished(() => client.close())
  const call = (name, args = {}, { _meta = undefined, ...more } = {}) => {
    const params = { name, arguments: args, _meta }
    return isOld ? client.callTool(params, undefined, more) : client.callTool(params, more)
  }
  return Object.assign(client, { call })
}

/** A client of the agent `bot`, on one server's endpoint or on the shared one. */
export function connectToGateway(gateway, { sdk, door }, server = undefined, onToolsChanged = undefined) {
  const token = gateway.tokens.bot
  const target =
    door === 'http'
      ? {
          url: `${gateway.url}/mcp${server ? `/${server}` : ''}`,
          headers: { authorization: `Bearer ${token}` },
        }
      : {
          command: process.execPath,
          args: [BIN, 'mcp', ...(server ? [server] : [])],
          env: { YESONCE_URL: gateway.url, YESONCE_TOKEN: token },
        }
  return connectClient(sdk, target, onToolsChanged)
}

export async function actionsAbout(gateway, mark) {
  const { actions } = (await gateway.get('omar', '/v1/actions?limit=500')).body
  return actions.filter((action) => JSON.stringify(action.arguments).includes(mark))
}

export function pendingAbout(gateway, mark) {
  return vi.waitUntil(
    async () => (await actionsAbout(gateway, mark)).find(({ status }) => status === 'pending_approval'),
    { timeout: 30_000 },
  )
}

export const textOf = (result) => result.content.map(({ text }) => text).join('\n')
