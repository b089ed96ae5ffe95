import { randomUUID } from 'node:crypto'
import { createRequire } from 'node:module'
import {
  Annotation,
  type BaseCheckpointSaver,
  Command,
  interrupt,
  START,
  StateGraph,
} from '@langchain/langgraph'
import { callUpstream, DATABASE, servePeer } from './serve.ts'

async function openCheckpointer(): Promise<BaseCheckpointSaver> {
  if (DATABASE.startsWith('postgres')) {
    const saver = (await import('@langchain/langgraph-checkpoint-postgres')).PostgresSaver.fromConnString(
      DATABASE,
    )
    await saver.setup()
    return saver
  }
  // The gateway's own build of SQLite, flushing as the gateway does.
  const database = new (createRequire(new URL('../../package.json', import.meta.url))('better-sqlite3'))(
    DATABASE,
  )
  database.pragma('journal_mode = WAL')
  database.pragma('synchronous = FULL')
  return new (await import('@langchain/langgraph-checkpoint-sqlite')).SqliteSaver(database)
}

// Tuned: one node, and one checkpoint as the graph exits rather than one a step.
const graph = new StateGraph(Annotation.Root({ args: Annotation<unknown>, result: Annotation<unknown> }))
  .addNode('call', async ({ args }) => (interrupt(args) ? { result: await callUpstream(args) } : {}))
  .addEdge(START, 'call')
  .compile({ checkpointer: await openCheckpointer() })
const options = (thread_id: string): object => ({ configurable: { thread_id }, durability: 'exit' })

await servePeer({
  async propose(args) {
    const action_id = randomUUID()
    await graph.invoke({ args }, options(action_id))
    return { action_id, status: 'pending_approval' }
  },
  approve: async (id) => (await graph.invoke(new Command({ resume: true }), options(id))).result,
})
