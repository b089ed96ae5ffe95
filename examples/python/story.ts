import assert from 'node:assert/strict'
import { play } from '../stage.ts'

await play(import.meta.url, { agent: 'refund-bot' }, async ({ gateway, effects, runAgent }) => {
  await gateway.review('dana', (action) => ({
    type: 'edit',
    arguments: { ...action.arguments, amount: 60 },
    message: 'Shipping is not refunded.',
  }))
  await runAgent('agent.py')
  console.log('The same program runs again, as after a crash.')
  await runAgent('agent.py')
  assert.deepEqual(effects, ['/refunds {"order":"A-1001","amount":60}'])
  console.log('One refund was made, for 60 EUR.')
})
