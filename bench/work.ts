import { send } from '../rig/http.ts'
import type { ActionView } from '../src/contract/actions.ts'
import type { Contender } from './contenders.ts'

/** One unit of work, which throws unless it had the right result. */
export type Work = () => Promise<unknown>

let orders = 0

export function argumentsOf(note = 'Arrived damaged'): object {
  return { order: `${process.pid}-${orders++}`, amount: 120, note }
}

async function expectAction(
  contender: Contender,
  who: 'bot' | 'dana',
  path: string,
  body: object,
  status: string,
): Promise<ActionView> {
  const { text } = await send(contender.pool, 'POST', path, contender.as[who], JSON.stringify(body))
  const action: ActionView = JSON.parse(text)
  if (action.status !== status || (status === 'executed' && !action.receipt?.result)) {
    throw new Error(`${contender.name} answered ${text.slice(0, 500)}`)
  }
  return action
}

export function proposal(
  contender: Contender,
  tool = 'refund',
  note?: string,
  more: object = {},
): Promise<ActionView> {
  return expectAction(
    contender,
    'bot',
    '/v1/actions',
    { tool, arguments: argumentsOf(note), ...more },
    'pending_approval',
  )
}

/** Propose, durably pending, approve, one call, the result stored and returned. */
export function cycle(contender: Contender, note?: string): Work {
  return async () => {
    const { action_id, digest } = await proposal(contender, 'refund', note)
    await expectAction(
      contender,
      'dana',
      `/v1/actions/${action_id}/decisions?wait=30`,
      { type: 'approve', digest },
      'executed',
    )
  }
}

export function ungatedCall(contender: Contender, note?: string): Work {
  return () =>
    expectAction(contender, 'bot', '/v1/actions', { tool: 'look', arguments: argumentsOf(note) }, 'executed')
}

/** In one session of revision 2025-06-18, which both sides speak. */
export async function mcpCall(contender: Contender, note?: string): Promise<Work> {
  const protocolVersion = '2025-06-18'
  const headers: Record<string, string> = {
    ...contender.as.bot,
    accept: 'application/json, text/event-stream',
  }
  let id = 0
  const message = (method: string, params: object): string =>
    JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })
  const body = message('initialize', {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  })
  const opened = await contender.pool.request({ method: 'POST', path: '/mcp/echo', headers, body })
  await opened.body.dump()
  const session = opened.headers['mcp-session-id']
  Object.assign(
    headers,
    { 'mcp-protocol-version': protocolVersion },
    session && { 'mcp-session-id': session },
  )
  return async () => {
    const { text } = await send(
      contender.pool,
      'POST',
      '/mcp/echo',
      headers,
      message('tools/call', { name: 'look', arguments: argumentsOf(note) }),
    )
    if (!text.includes('looked')) throw new Error(`${contender.name} answered ${text.slice(0, 500)}`)
  }
}
