import assert from 'node:assert/strict'
import { play } from '../stage.ts'

await play(import.meta.url, { agent: 'contract-bot' }, async ({ gateway, effects, runAgent, inboxOf }) => {
  console.log('Monday: the task starts.')
  await runAgent('agent.ts', 'start')

  console.log('Tuesday: the gateway crashes and is restarted.')
  await gateway.kill()
  await gateway.start()

  console.log('Wednesday: ines answers.')
  await gateway.decide('ines', await inboxOf('ines'), { type: 'respond', message: 'Yes, the cap is fine.' })
  await runAgent('agent.ts', 'resume')
  assert.deepEqual(effects, [])

  console.log('Friday: omar shortens the term to 12 months.')
  const edit = { supplier: 'Northwind', months: 12 }
  const edited = await gateway.decide('omar', await inboxOf('omar'), { type: 'edit', arguments: edit })
  await runAgent('agent.ts', 'resume')

  assert.deepEqual(effects, [`/signatures ${JSON.stringify(edit)}`])
  const run = await (await gateway.client('contract-bot')).run(edited.run_id as string).get()
  assert.deepEqual([run.status, run.usage.model_calls], ['completed', 3])
  console.log(
    `One contract went out, for 12 months, after ${run.usage.model_calls} model calls in 3 processes.`,
  )
})
