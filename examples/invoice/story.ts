import assert from 'node:assert/strict'
import { play } from '../stage.ts'

const pages = { '/invoices/INV-204': { invoice: 'INV-204', amount: 1250 } }

await play(
  import.meta.url,
  { agent: 'invoice-bot', pages },
  async ({ gateway, effects, runAgent, inboxOf }) => {
    await runAgent('start.ts')
    assert.deepEqual(effects, [])

    const request = await inboxOf('omar')
    console.log('omar approves, while no agent is running.')
    await gateway.decide('omar', request, { type: 'approve' })

    await runAgent('worker.ts')
    assert.deepEqual(effects, ['/payments {"invoice":"INV-204","amount":1250}'])
    const run = await (await gateway.client('invoice-bot')).run(request.run_id as string).get()
    assert.equal(run.status, 'completed')
    console.log(`The bank got ${effects.length} payment, and the run is ${run.status}.`)
  },
)
