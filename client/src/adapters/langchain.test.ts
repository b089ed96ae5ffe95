import { ToolMessage } from '@langchain/core/messages'
import { Command, MemorySaver } from '@langchain/langgraph'
import { createAgent, tool } from 'langchain'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { creditTool, scriptedModel, specialist } from '../../test/langchain-model.ts'
import { cost, proveAdapter, REQUEST } from '../../test/proofs.ts'
import { newOrder, World } from '../../test/world.ts'
import { LangChainGate, yesonceMiddleware } from './langchain.ts'

const world = new World()
const checkpointer = new MemorySaver()
const input = () => ({ messages: [{ role: 'user', content: REQUEST }] })
const thread = (thread_id) => ({ configurable: { thread_id } })

async function build(script) {
  const gate = new LangChainGate(world.agent, { mode: script.mode, cost })
  const middleware = [gate.middleware({ except: ['specialist'] })]
  const parts = { model: scriptedModel(script), tools: [...(await gate.tools()), creditTool(world)] }
  const outer = script.nested ? specialist(createAgent({ ...parts, middleware })) : parts
  return { gate, agent: createAgent({ ...outer, middleware, checkpointer }) }
}

proveAdapter(world, {
  async start(script) {
    const { gate, agent } = await build(script)
    return (
      '__interrupt__' in (await gate.invoke(agent, input(), thread(script.runId), { runId: script.runId }))
    )
  },
  async resume(script) {
    const { gate, agent } = await build(script)
    return '__interrupt__' in (await gate.resume(agent, world.agent.run(script.runId)))
  },
  async forge(script) {
    const { agent } = await build(script)
    const resume = { decisions: [{ type: 'approve' }] }
    return '__interrupt__' in (await agent.invoke(new Command({ resume }), thread(script.runId)))
  },
})

function agentOf(script, tools, options = {}) {
  const middleware = [yesonceMiddleware(world.agent, options)]
  return createAgent({ model: scriptedModel(script), tools, middleware, checkpointer })
}

test('with the middleware alone, each turn of a thread is a run that ends', async () => {
  const threadId = newOrder()
  const runs = []
  for (const id of ['call_1', 'call_2']) {
    const order = newOrder()
    const agent = agentOf({ turns: [[{ id, name: 'credit', args: { order, amount: 80 } }]], told: {} }, [
      creditTool(world),
    ])
    await agent.invoke(input(), thread(threadId))
    const { run_id } = await world.decide(order)
    await agent.invoke(new Command({ resume: true }), thread(threadId))
    expect(world.paid(order)).toEqual([80])
    runs.push(await world.agent.run(run_id).get())
  }
  const finished = { status: 'completed', actions: [{ status: 'executed' }], usage: { model_calls: 2 } }
  expect(runs).toMatchObject([finished, finished])
})

test('a tool that the gateway does not know does not run', async () => {
  let ran = false
  const run = () => {
    ran = true
  }
  const script = { turns: [[{ id: 'call_1', name: 'wipe', args: {} }]], told: {} }
  const wipe = tool(run, { name: 'wipe', description: '', schema: z.object({}) })
  await agentOf(script, [wipe]).invoke(input(), thread(newOrder()))
  expect(ran).toBe(false)
  expect(script.told.call_1).toMatch(/refused.*wipe/)
})

test('the note on an edit also reaches the model from a tool that returns a Command', async () => {
  const order = newOrder()
  const credit = tool(
    ({ amount }, { toolCall }) =>
      new Command({
        update: { messages: [new ToolMessage({ content: `${amount} paid`, tool_call_id: toolCall.id })] },
      }),
    { name: 'credit', description: '', schema: z.object({ order: z.string(), amount: z.number() }) },
  )
  const script = { turns: [[{ id: 'call_1', name: 'credit', args: { order, amount: 80 } }]], told: {} }
  const done = agentOf(script, [credit], { mode: 'wait' }).invoke(input(), thread(order))
  await world.decide(order, { type: 'edit', arguments: { order, amount: 30 } })
  await done
  expect(script.told.call_1).toMatch(/edited.*30 paid/s)
})
