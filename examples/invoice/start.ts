import { INTERRUPT, isInterrupted } from '@langchain/langgraph'
import type { ApprovalInterrupt } from 'yesonce-client/langgraph'
import { gate, graph } from './graph.ts'

const input = { messages: [{ role: 'user', content: 'Pay invoice INV-204.' }] }
const result = await gate.invoke(graph, input, { configurable: { thread_id: 'INV-204' } })
if (isInterrupted<ApprovalInterrupt>(result)) {
  console.log(`agent (pid ${process.pid}): "${result[INTERRUPT][0]?.value?.summary}" needs a yes. Exiting.`)
}
