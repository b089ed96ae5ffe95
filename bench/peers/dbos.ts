import { DBOS } from '@dbos-inc/dbos-sdk'
import { callUpstream, DATABASE, servePeer } from './serve.ts'

const gated = DBOS.registerWorkflow(
  async (args: unknown): Promise<unknown> =>
    (await DBOS.recv('decision', 900)) && DBOS.runStep(() => callUpstream(args), { name: 'call' }),
  { name: 'gated' },
)
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: DATABASE, systemDatabasePoolSize: 20, logLevel: 'error' })
await DBOS.launch()

// The handle of a workflow that runs in this process gives its result without polling.
const handles = new Map<string, { getResult(): Promise<unknown> }>()

await servePeer({
  async propose(args) {
    const handle = await DBOS.startWorkflow(gated)(args)
    handles.set(handle.workflowID, handle)
    return { action_id: handle.workflowID, status: 'pending_approval' }
  },
  async approve(id) {
    const handle = handles.get(id)
    handles.delete(id)
    await DBOS.send(id, true, 'decision')
    return handle?.getResult()
  },
})
