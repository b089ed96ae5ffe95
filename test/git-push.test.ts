import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { TestGateway } from './support/gateway.ts'

const run = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args)).stdout.trim()

test('of three pushes that curl asks for, only the approved one reaches the repository, once', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-git-'))
  const [bare, clone] = [join(folder, 'site.git'), join(folder, 'site')]
  await run('git', 'init', '--bare', bare)
  await run('git', '-C', bare, 'config', 'core.logAllRefUpdates', 'true')
  await run('git', 'clone', bare, clone)
  await run(
    'git',
    '-C',
    clone,
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--allow-empty',
    '-m',
    'First',
  )
  const push = {
    process: { command: ['git', 'push', 'origin', 'HEAD:refs/heads/{branch}'], cwd: clone },
    approval: 'before_call',
    reason: 'Publishes.',
  }
  const gate = await TestGateway.start({ tools: { push } })
  onTestFinished(() => gate.stop().then(() => rmSync(folder, { recursive: true })))
  const ask = async (branch: string) => {
    const body = JSON.stringify({ tool: 'push', arguments: { branch } })
    return JSON.parse(
      await run(
        'curl',
        '-s',
        `${gate.url}/v1/actions`,
        '-H',
        `Authorization: Bearer ${gate.tokens.bot}`,
        '-d',
        body,
      ),
    )
  }
  const branches = () => run('git', '-C', bare, 'branch', '--format=%(refname:short)')

  const actions = [await ask('approved'), await ask('rejected'), await ask('ignored')]
  expect(await branches()).toBe('')
  const approve = () => gate.cli(['approve', actions[0].action_id, `--digest=${actions[0].digest}`], 'dana')
  expect([(await approve()).code, (await approve()).code]).toEqual([0, 1])
  await gate.cli(['reject', actions[1].action_id, '-m', 'Not today'], 'dana')
  // The jump would also time out a push that is still under way.
  await gate.settled(actions[0])
  gate.ahead += 15 * 60_000

  expect(
    (await Promise.all(actions.map((action) => gate.settled(action)))).map(({ status }) => status),
  ).toEqual(['executed', 'rejected', 'expired'])
  expect(await branches()).toBe('approved')
  expect((await run('git', '-C', bare, 'reflog', 'approved')).split('\n')).toHaveLength(1)
})
