import { callUpstream, servePeer } from './serve.ts'

await servePeer({
  propose: async (args) => ({ status: 'executed', receipt: { result: await callUpstream(args) } }),
})
