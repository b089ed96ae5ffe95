import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { demoScenario } from '../../demo/month.ts'
import { yesonce } from '../support/cli.ts'
import { startSimulated } from './office.ts'

const page = readFileSync(new URL('../../docs/oversight.md', import.meta.url), 'utf8')
const blocks = (language: string) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, text]) => text)

test("the page's commands work, and its template makes a drill", { timeout: 300_000 }, async () => {
  const example = parse(blocks('yaml')[0])
  const gateway = await startSimulated({ ...demoScenario(Date.now()), days: 3 }, undefined, example)
  onTestFinished(() => gateway.stop())
  await gateway.reload((config) => Object.assign(config, { drills: example.drills }))
  copyFileSync(gateway.file, join(gateway.folder, 'new.yaml'))
  const commands = blocks('sh').flatMap((block) => block.match(/^yesonce .*/gm) ?? [])
  expect(commands.length).toBeGreaterThan(5)
  for (const command of [...commands, 'yesonce drill --template never-delivered']) {
    const { code, stderr } = await yesonce(command.split(' ').slice(1), { cwd: gateway.folder })
    expect([code, stderr], command).toEqual([0, ''])
  }
  expect((await gateway.get('ines', '/v1/inbox')).body.actions).toMatchObject([{ tool: 'refund' }])
})
