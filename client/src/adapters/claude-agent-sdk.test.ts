import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { query } from '@anthropic-ai/claude-agent-sdk'
import { expect, test } from 'vitest'
import { drain, scriptedClaude } from '../../test/claude.ts'
import { newOrder, World } from '../../test/world.ts'
import { ClaudeGate } from './claude-agent-sdk.ts'

const world = new World({
  Bash: {
    caller: true,
    approval: 'before_call',
    reason: 'Runs anything.',
    rules: [
      {
        name: 'hurried',
        when: 'args.command.contains("hurried")',
        approval: 'before_call',
        expires_in: '1s',
      },
      { name: 'unasked', when: 'args.command.contains("unasked")', approval: 'none' },
    ],
  },
  Agent: { caller: true, approval: 'none', reason: 'Its calls are gated.' },
})
const PROMPT = 'Keep the ledger.'
const append = (line, id = 'toolu_1') => ({ id, name: 'Bash', input: { command: `echo ${line} >> ledger` } })

/** Runs the real SDK to its end, with `meanwhile` as the reviewer. */
async function play(scripts, meanwhile = async () => {}, { gateOptions, extra = () => ({}) } = {}) {
  const gate = new ClaudeGate(world.agent, gateOptions)
  const { options, heard, home } = await scriptedClaude(scripts)
  const messages = query({ prompt: PROMPT, options: { ...options, hooks: gate.hooks, ...extra(gate) } })
  await Promise.all([drain(gate.watch(messages)), meanwhile()])
  const ledger = await readFile(join(home, 'ledger'), 'utf8').catch(() => '')
  return { lines: ledger.split('\n').filter(Boolean), heard }
}

test('an approved command runs once, with its request, result and usage on record', async () => {
  const line = newOrder()
  const { lines } = await play({ [PROMPT]: [[append(line)]] }, () => world.decide(line))
  expect(lines).toEqual([line])
  const [{ run_id }] = await world.actions(line)
  const run = await world.agent.run(run_id).get()
  expect(run).toMatchObject({
    status: 'completed',
    summary: 'Done.',
    user_request: PROMPT,
    actions: [{ status: 'executed', receipt: { approved_by: ['dana'], result: { stdout: '' } } }],
    usage: { model_calls: 2, input_tokens: 20, output_tokens: 10 },
  })
  expect(run.usage.cost).toBeGreaterThan(0)
})

test('an edited command runs as edited, and the model is told', async () => {
  const line = newOrder()
  const edit = { type: 'edit', arguments: append('edited').input }
  const { lines, heard } = await play({ [PROMPT]: [[append(line)]] }, () => world.decide(line, edit))
  expect(lines).toEqual(['edited'])
  expect(heard[PROMPT]).toMatch(/A reviewer edited this call.*echo edited/)
})

test('two calls in one turn get opposite answers', async () => {
  const [no, yes] = [newOrder(), newOrder()]
  const { lines, heard } = await play({ [PROMPT]: [[append(no), append(yes, 'toolu_2')]] }, () =>
    Promise.all([world.decide(yes), world.decide(no, { type: 'reject', message: 'Not that one.' })]),
  )
  expect(lines).toEqual([yes])
  expect(heard[PROMPT]).toMatch(/rejected.*Not that one/)
})

test('an expired command does not run, and the model is told', async () => {
  const { lines, heard } = await play({ [PROMPT]: [[append('hurried')]] })
  expect(lines).toEqual([])
  expect(heard[PROMPT]).toContain('The request expired')
})

test("the SDK's own approvals run nothing: past its wait, the call is withdrawn and denied", async () => {
  const line = newOrder()
  const extra = () => ({
    allowedTools: ['Bash'],
    canUseTool: async (_, updatedInput) => ({ behavior: 'allow', updatedInput }),
  })
  const { lines, heard } = await play({ [PROMPT]: [[append(line)]] }, undefined, {
    gateOptions: { wait: 3 },
    extra,
  })
  expect(lines).toEqual([])
  expect(heard[PROMPT]).toContain('Nobody decided within 3 seconds')
  expect(await world.actions(line)).toMatchObject([{ status: 'cancelled' }])
})

test("a command that nobody saw still faces the SDK's permissions, and its refusal is recorded", async () => {
  const line = `unasked-${newOrder()}`
  const { lines } = await play({ [PROMPT]: [[append(line)]] })
  expect(lines).toEqual([])
  expect(await world.actions(line)).toMatchObject([{ status: 'failed' }])
})

test('a subagent reaches the reviewer and gets the outcome', async () => {
  const line = newOrder()
  const task = 'Write one line.'
  const input = {
    description: 'Ledger',
    prompt: task,
    subagent_type: 'general-purpose',
    run_in_background: false,
  }
  const scripts = { [PROMPT]: [[{ id: 'toolu_outer', name: 'Agent', input }]], [task]: [[append(line)]] }
  const { lines, heard } = await play(scripts, () =>
    world.decide(line, { type: 'approve', message: 'Go ahead.' }),
  )
  expect(lines).toEqual([line])
  expect(heard[task]).toContain('dana said: Go ahead.')
})

test('a gateway killed while the agent waits leads to one action and one command', async () => {
  const line = newOrder()
  const { lines } = await play({ [PROMPT]: [[append(line)]] }, async () => {
    await world.waiting(line)
    await world.gateway.kill()
    await world.gateway.start()
    await world.decide(line)
  })
  expect(lines).toEqual([line])
  expect(await world.actions(line)).toMatchObject([{ status: 'executed' }])
})

test("the gateway's own tools are offered over MCP, gated once, and become evidence", async () => {
  const [order, line] = [newOrder(), newOrder()]
  const refund = { id: 'toolu_0', name: 'mcp__yesonce__refund', input: { order, amount: 80 } }
  const extra = (gate) => ({ mcpServers: { yesonce: gate.mcpServer }, allowedTools: ['mcp__yesonce'] })
  const review = async () => {
    await world.decide(order)
    const { evidence } = await (await world.gateway.client('dana')).card(await world.waiting(line))
    await world.decide(line, { type: 'reject' })
    expect(evidence).toMatchObject([
      { source: refund.name, text: expect.stringContaining('paid'), untrusted: true },
    ])
  }
  await play({ [PROMPT]: [[refund], [append(line)]] }, review, { extra })
  expect(world.paid(order)).toEqual([80])
  expect(await world.actions(order)).toHaveLength(1)
})

test('the model is told of an edit to a call over MCP', async () => {
  const order = newOrder()
  const refund = { id: 'toolu_0', name: 'mcp__yesonce__refund', input: { order, amount: 80 } }
  const extra = (gate) => ({ mcpServers: { yesonce: gate.mcpServer }, allowedTools: ['mcp__yesonce'] })
  const edit = { type: 'edit', arguments: { order, amount: 37 }, message: 'Only the lid.' }
  const { heard } = await play({ [PROMPT]: [[refund]] }, () => world.decide(order, edit), { extra })
  expect(world.paid(order)).toEqual([37])
  expect(heard[PROMPT]).toMatch(/dana edited the arguments.*Only the lid.*amount\W+37/)
})

test('a resumed session is still untrusted, in another process too', async () => {
  const read = { id: 'toolu_0', name: 'mcp__yesonce__read_mail', input: {} }
  const { options } = await scriptedClaude({ [PROMPT]: [[read]] })
  async function converse(more) {
    const gate = new ClaudeGate(world.agent)
    const gated = {
      hooks: gate.hooks,
      mcpServers: { yesonce: gate.mcpServer },
      allowedTools: ['mcp__yesonce'],
    }
    const messages = query({ prompt: PROMPT, options: { ...options, ...gated, ...more } })
    return (await drain(gate.watch(messages))).at(-1).session_id
  }
  const resume = await converse()
  await converse({ resume })
  expect(await world.agent.run(`${resume}:2`).get()).toMatchObject({ untrusted: true, status: 'completed' })
})
