import { expect, it } from 'vitest'
import { gated, startGateway } from './support.ts'

it('goes away, comes back and passes a request up from a terminal', async () => {
  const test = await startGateway({ tools: { pay: gated({ approvers: { role: 'support' } }) } })
  const action = await test.propose('pay', { order: 1 })
  const [vague, misspelt, away, passed] = await Promise.all([
    test.cli(['away', '--until', 'monday'], 'omar'),
    test.cli(['away', '--delegate', 'inez'], 'omar'),
    test.cli(['away', '--until', '5d', '--delegate', 'ines'], 'omar'),
    test.cli(['pass-up', action.action_id, '-m', 'A large one.'], 'dana'),
  ])
  expect(vague).toMatchObject({ code: 1, stderr: expect.stringContaining('a duration such as') })
  expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean "ines"?') })
  expect(away.stdout).toMatch(/away until 2\S+\. Your turns go to ines/)
  expect(passed.stdout).toContain('Passed up to omar, who can read it')
  expect((await test.cli(['away', '--status'], 'ines')).stdout).toContain('You stand in for omar.')
  expect((await test.cli(['back'], 'omar')).stdout).toContain('You take your turns.')
  expect((await test.get('omar', '/v1/away')).body.away).toBeNull()
}, 120_000)
