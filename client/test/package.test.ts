import { execFile } from 'node:child_process'
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'

const client = fileURLToPath(new URL('..', import.meta.url))

const PROGRAM = `
import { Yesonce, type Action } from 'yesonce-client'
import { startGateway } from 'yesonce-client/testing'
import { resumeRuns } from 'yesonce-client/worker'

const call: (tool: string, args: object) => Promise<Action> = new Yesonce({ token: 't' }).call
console.log(typeof call, typeof resumeRuns)
await startGateway({ config: {} }).catch((error) => console.log(error.message))
`

test('the packed client installs, type-checks and runs with no other package', {
  timeout: 180_000,
}, async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'yesonce-pack-'))
  onTestFinished(() => rm(cwd, { recursive: true }))
  const run = async (file, args, options = {}) =>
    (await promisify(execFile)(file, args, { cwd, ...options })).stdout

  // Other tests are reading the built files, so this packs them as they are.
  await run('npm', ['pack', '--ignore-scripts', '--pack-destination', cwd], { cwd: client })
  const [tarball] = await readdir(cwd)
  await writeFile(join(cwd, 'package.json'), '{"type":"module"}')
  await run('npm', ['install', '--offline', '--no-audit', `./${tarball}`])
  expect((await readdir(join(cwd, 'node_modules'))).filter((name) => !name.startsWith('.'))).toEqual([
    'yesonce-client',
  ])

  const { exports } = JSON.parse(await readFile(join(client, 'package.json'), 'utf8'))
  for (const file of Object.values(exports)) await readFile(join(cwd, 'node_modules/yesonce-client', file))

  const modules = join(client, '../node_modules')
  await writeFile(join(cwd, 'main.ts'), PROGRAM)
  const flags = [
    '--strict',
    '--module',
    'nodenext',
    '--typeRoots',
    join(modules, '@types'),
    '--types',
    'node',
  ]
  await run(process.execPath, [join(modules, 'typescript/bin/tsc'), ...flags, 'main.ts'])
  expect(await run(process.execPath, ['main.js'], { env: { PATH: cwd } })).toMatch(
    /^function function\nThe gateway is not installed/,
  )
})
