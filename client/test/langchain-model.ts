import { AIMessage } from '@langchain/core/messages'
import { tool } from '@langchain/core/tools'
import { fakeModel } from 'langchain'
import { z } from 'zod'
import { nextTurn, type Script } from './proofs.ts'
import type { World } from './world.ts'

export function scriptedModel(script: Pick<Script, 'turns' | 'told'>) {
  const reply = (messages) => {
    const results = messages.filter(({ type }) => type === 'tool').map((one) => [one.tool_call_id, one.text])
    const calls = nextTurn(script as Script, Object.fromEntries(results))
    const usage_metadata = { input_tokens: 10, output_tokens: 5, total_tokens: 15 }
    return new AIMessage({ content: calls ? '' : 'Done.', tool_calls: calls, usage_metadata })
  }
  const model = fakeModel()
  for (let turn = 0; turn <= script.turns.length; turn++) model.respond(reply)
  return model
}

export const creditTool = (world: World) =>
  tool((args) => world.pay(args), {
    name: 'credit',
    description: 'Credits an account.',
    schema: z.object({ order: z.string(), amount: z.number() }),
  })

/** An agent as a tool, with the model that calls it. */
export function specialist(agent) {
  const ask = async () =>
    (await agent.invoke({ messages: [{ role: 'user', content: 'Go.' }] })).messages.at(-1).text
  return {
    model: scriptedModel({ turns: [[{ id: 'outer', name: 'specialist', args: {} }]], told: {} }),
    tools: [tool(ask, { name: 'specialist', description: 'Handles refunds.', schema: z.object({}) })],
  }
}
