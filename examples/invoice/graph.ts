import { AIMessage, type BaseMessage } from '@langchain/core/messages'
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph'
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'
import { fakeModel } from 'langchain'
import { Yesonce } from 'yesonce-client'
import { LangGraphGate } from 'yesonce-client/langgraph'

export const yesonce = new Yesonce()
export const gate = new LangGraphGate(yesonce)
const tools = await gate.tools()

/** Stands in for a real model. It goes by the messages alone, so it carries on in a new process. */
function reply(messages: BaseMessage[]): AIMessage {
  const last = messages.at(-1) as BaseMessage
  const call = (name: string, args: object): AIMessage =>
    new AIMessage({ content: '', tool_calls: [{ id: name, name, args }] })
  if (last.type === 'human') return call('get_invoice', { invoice: 'INV-204' })
  if (last.name === 'get_invoice') return call('pay_invoice', JSON.parse(last.text).body)
  return new AIMessage(`The payment came to this: ${last.text}`)
}
const model = fakeModel().respond(reply).respond(reply).bindTools(tools)

export const graph = new StateGraph(MessagesAnnotation)
  .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode('tools', new ToolNode(tools))
  .addEdge(START, 'model')
  .addConditionalEdges('model', toolsCondition)
  .addEdge('tools', 'model')
  .compile({ checkpointer: SqliteSaver.fromConnString('checkpoints.db') })
