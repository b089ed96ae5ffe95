import { tool } from '@langchain/core/tools'
import { Command, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph'
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { creditTool, scriptedModel, specialist } from '../../test/langchain-model.ts'
import { cost, proveAdapter, REQUEST } from '../../test/proofs.ts'
import { newOrder, World } from '../../test/world.ts'
import { LangGraphGate } from './langgraph.ts'

const world = new World()
const checkpointer = new MemorySaver()
const input = { messages: [{ role: 'user', content: REQUEST }] }
const thread = (thread_id) => ({ configurable: { thread_id } })

function graphOf({ model, tools }, options = { checkpointer }) {
  return new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model')
    .compile(options)
}

async function build(script, local = creditTool(world)) {
  const gate = new LangGraphGate(world.agent, { mode: script.mode, cost })
  const parts = { model: scriptedModel(script), tools: [...(await gate.tools()), gate.guard(local)] }
  return { gate, graph: graphOf(script.nested ? specialist(graphOf(parts, {})) : parts) }
}

proveAdapter(world, {
  async start(script) {
    const { gate, graph } = await build(script)
    return '__interrupt__' in (await gate.invoke(graph, input, thread(script.runId), { runId: script.runId }))
  },
  async resume(script) {
    const { gate, graph } = await build(script)
    return '__interrupt__' in (await gate.resume(graph, world.agent.run(script.runId)))
  },
  async forge(script) {
    const { graph } = await build(script)
    const resume = { type: 'approve', status: 'approved' }
    return '__interrupt__' in (await graph.invoke(new Command({ resume }), thread(script.runId)))
  },
})

function creditScript(order, args = { order, amount: 80 }) {
  return { turns: [[{ id: 'call_1', name: 'credit', args }]], told: {} }
}

test('plain invoke and Command({ resume }) work, and the interrupt names the action', async () => {
  const order = newOrder()
  const { graph } = await build(creditScript(order))
  const { __interrupt__: interrupts } = await graph.invoke(input, thread(order))
  const { action_id } = await world.decide(order)
  expect(interrupts).toMatchObject([{ value: { type: 'yesonce', action_id, tool: 'credit' } }])
  const { messages } = await graph.invoke(new Command({ resume: true }), thread(order))
  expect(messages.at(-1).text).toBe('Done.')
  expect(world.paid(order)).toEqual([80])
})

test("a node's replay makes no second action, and a resume does not answer the node's own question", async () => {
  const order = newOrder()
  const gate = new LangGraphGate(world.agent)
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('pay', async () => {
      const { status } = await gate.call('refund', { order, amount: 80 })
      interrupt(`It is ${status}. Anything else?`)
    })
    .addEdge(START, 'pay')
    .compile({ checkpointer })
  await gate.invoke(graph, input, thread(order), { runId: order })
  await world.decide(order)
  for (const _replay of [1, 2]) {
    const result = await gate.resume(graph, world.agent.run(order))
    expect(result.__interrupt__).toMatchObject([{ value: 'It is executed. Anything else?' }])
  }
  expect(world.paid(order)).toEqual([80])
  expect(await world.actions(order)).toHaveLength(1)
})

test('a default is shown to the reviewer, and one that an edit would bring in stops the call', async () => {
  const ran = []
  const schema = z.object({ order: z.string(), amount: z.number(), currency: z.string().default('EUR') })
  const local = tool((args) => ran.push(args), { name: 'credit', description: '', schema })
  const order = newOrder()
  const script = { ...creditScript(order), mode: 'wait' }
  const { gate, graph } = await build(script, local)
  const done = gate.invoke(graph, input, thread(order))
  expect((await world.waiting(order)).arguments).toEqual({ order, amount: 80, currency: 'EUR' })
  await world.decide(order, { type: 'edit', arguments: { order, amount: 30 } })
  await done
  expect(ran).toEqual([])
  expect(script.told.call_1).toContain('would change')
  expect(await world.actions(order)).toMatchObject([{ status: 'failed' }])
})

test('the model is told of a number that has lost digits, and nothing is proposed', async () => {
  const order = newOrder()
  const script = creditScript(order, { order, amount: 2 ** 62 })
  const { gate, graph } = await build(script)
  await gate.invoke(graph, input, thread(order))
  expect(script.told.call_1).toContain('Send it as a string')
  expect(await world.actions(order)).toEqual([])
})

test('a graph that throws ends its run as failed', async () => {
  const gate = new LangGraphGate(world.agent)
  const model = { invoke: () => Promise.reject(new Error('No quota.')) }
  const runId = newOrder()
  await expect(gate.invoke(graphOf({ model, tools: [] }), input, thread(runId), { runId })).rejects.toThrow()
  expect(await world.agent.run(runId).get()).toMatchObject({ status: 'failed', summary: 'No quota.' })
})
