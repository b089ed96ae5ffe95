import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

export interface ToolUse {
  id: string
  name: string
  input: object
}

/**
 * Options under which the real Claude Code runs offline, in an empty home, against a scripted Messages API.
 * `scripts` maps words in a conversation's first prompt to the model's tool calls, turn by turn.
 */
export async function scriptedClaude(scripts: Record<string, ToolUse[][]>, env = {}) {
  /** Everything in the model's latest request, by script. */
  const heard: Record<string, string> = {}
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !/^\/v1\/messages(\?|$)/.test(request.url))
      return response.writeHead(404).end()
    const { messages, model, tools } = await json(request)
    const history = JSON.stringify(messages)
    const name = tools?.length
      ? Object.keys(scripts).find((words) => JSON.stringify(messages[0]).includes(words))
      : undefined
    if (name) heard[name] = history
    const calls = scripts[name]?.find((turn) => !history.includes(`"tool_use_id":"${turn[0].id}"`))
    const blocks = calls?.map(({ id, name, input }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]) ?? [
      [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ],
    ]
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [] }
    const events = [
      { type: 'message_start', message: { ...message, usage: { input_tokens: 10, output_tokens: 1 } } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      {
        type: 'message_delta',
        delta: { stop_reason: calls ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: 5 },
      },
      { type: 'message_stop' },
    ]
    response.setHeader('content-type', 'text/event-stream')
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const home = await mkdtemp(join(tmpdir(), 'yesonce-claude-'))
  onTestFinished(async () => {
    server.close().closeAllConnections()
    await rm(home, { recursive: true, force: true, maxRetries: 5 })
  })
  const options = {
    cwd: home,
    settingSources: [],
    permissionMode: 'default',
    env: {
      PATH: process.env.PATH,
      HOME: home,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
      ANTHROPIC_API_KEY: 'offline',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...env,
    },
  }
  return { options, heard, home }
}

export async function drain(messages) {
  const all = []
  for await (const message of messages) all.push(message)
  return all
}
