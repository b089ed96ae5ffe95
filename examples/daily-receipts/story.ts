import assert from 'node:assert/strict'
import { play } from '../stage.ts'

await play(import.meta.url, { agent: 'reminder-bot' }, async ({ gateway, effects, runAgent }) => {
  let disputed: string | undefined = 'INV-2'
  await gateway.review('omar', ({ arguments: { invoice } }) =>
    invoice === disputed ? { type: 'reject', message: 'Not today: it is in dispute.' } : { type: 'approve' },
  )

  console.log('Yesterday: omar approves INV-1 and rejects INV-2.')
  await runAgent('agent.ts', 'INV-1', 'INV-2')
  assert.equal(effects.length, 1)

  console.log('Today: the dispute is over, and INV-3 is overdue too.')
  disputed = undefined
  await runAgent('agent.ts', 'INV-1', 'INV-2', 'INV-3')
  assert.deepEqual(
    effects.sort(),
    [1, 2, 3].map((number) => `/reminders {"invoice":"INV-${number}"}`),
  )
  console.log('Each customer got one reminder.')
})
