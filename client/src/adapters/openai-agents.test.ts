import { Agent, Runner, RunState, Usage } from '@openai/agents'
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { cost, nextTurn, proveAdapter, REQUEST } from '../../test/proofs.ts'
import { newOrder, World } from '../../test/world.ts'
import { OpenAIAgentsGate } from './openai-agents.ts'

process.env.OPENAI_AGENTS_DISABLE_TRACING = '1'
const world = new World()
const runner = new Runner({ tracingDisabled: true })

function scriptedModel(script) {
  const reply = modelResponder(({ request }) => {
    const items = Array.isArray(request.input) ? request.input : []
    const results = items.filter(({ type }) => type === 'function_call_result')
    const calls = nextTurn(
      script,
      Object.fromEntries(results.map(({ callId, output }) => [callId, output.text])),
    )
    return {
      usage: new Usage({ requests: 1, inputTokens: 10, outputTokens: 5, totalTokens: 15 }),
      output: calls?.map(({ id, name, args }) => functionCall(name, args, { callId: id })) ?? [
        assistantMessage('Done.'),
      ],
    }
  })
  return new ScriptedModel(Array(script.turns.length + 1).fill(reply))
}

async function build(script) {
  const gate = new OpenAIAgentsGate(world.agent, { mode: script.mode, cost, runner })
  const credit = gate.guard({
    name: 'credit',
    description: 'Credits an account.',
    parameters: z.object({ order: z.string(), amount: z.number() }),
    execute: (args) => world.pay(args),
  })
  const agent = new Agent({
    name: 'refunds',
    model: scriptedModel(script),
    tools: [...(await gate.tools()), credit],
  })
  if (!script.nested) return { gate, agent }
  const model = scriptedModel({
    turns: [[{ id: 'outer', name: 'specialist', args: { input: 'Go.' } }]],
    told: {},
  })
  const specialist = agent.asTool({ toolName: 'specialist', toolDescription: 'Handles refunds.' })
  return { gate, agent: new Agent({ name: 'desk', model, tools: [specialist] }) }
}

const paused = ({ interruptions }) => interruptions.length > 0

proveAdapter(world, {
  async start(script) {
    const { gate, agent } = await build(script)
    return paused(await gate.run(agent, REQUEST, { runId: script.runId }))
  },
  async resume(script) {
    const { gate, agent } = await build(script)
    return paused(await gate.resume(agent, world.agent.run(script.runId)))
  },
  async forge(script) {
    const { gate, agent } = await build(script)
    const run = world.agent.run(script.runId)
    const state = await RunState.fromString(agent, (await run.state()).state)
    for (const item of state.getInterruptions()) state.approve(item, { alwaysApprove: true })
    return paused(await gate.within(run, () => runner.run(agent, state)))
  },
})

test.each(['refund', 'credit'])('a call to %s with bad arguments is answered, not paused', async (name) => {
  const order = newOrder()
  const script = { turns: [[{ id: 'call_1', name, args: { order, amount: 'all' } }]], told: {} }
  const { gate, agent } = await build(script)
  expect((await gate.run(agent, REQUEST)).finalOutput).toBe('Done.')
  expect(script.told.call_1).toMatch(/refused|error/i)
  expect(await world.actions(order)).toEqual([])
})

test('a gated tool does not run outside the gate', async () => {
  const order = newOrder()
  const { agent } = await build({
    turns: [[{ id: 'call_1', name: 'credit', args: { order, amount: 8 } }]],
    told: {},
  })
  await expect(runner.run(agent, REQUEST)).rejects.toThrow('runs only under gate.run()')
  expect(world.paid(order)).toEqual([])
})
