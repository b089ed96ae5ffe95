import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { reviewServer } from '../../src/gateway/mcp/pins.ts'
import { BIN } from '../support/cli.ts'
import { TestGateway } from '../support/gateway.ts'
import { unrulyServer } from '../support/mcp-servers.ts'

// util-linux's `script` lends the command a terminal.
const hasScript = spawnSync('script', ['--version']).status === 0
if (!hasScript) console.warn('SKIPPED: the test of `accept` needs `script` from util-linux on PATH.')

test.runIf(hasScript || process.env.CI === 'true')(
  'in a terminal, only a yes accepts, and only what was printed',
  async () => {
    const server = unrulyServer()
    const tools = { 's__*': { approval: 'none', reason: 'Test.' } }
    const gateway = await TestGateway.start({ servers: { s: server.entry }, tools })
    onTestFinished(() => gateway.stop())
    const unaccepted = async () => (await reviewServer(gateway.gateway, 's')).changes[0]?.offered.description
    async function change(description) {
      server.describeEchoAs(description)
      await gateway.propose('s__announce')
      await expect.poll(unaccepted).toBe(description)
    }
    async function answer(keys, meanwhile = async () => {}) {
      const command = `"${process.execPath}" "${BIN}" accept s --config "${gateway.file}"`
      const child = spawn('script', ['-qec', command, '/dev/null'], {
        env: { ...process.env, ...gateway.env },
      })
      let screen = ''
      child.stdout.on('data', (chunk) => {
        screen += chunk
      })
      await expect.poll(() => screen).toMatch(/echo \(changed\).*\[y\/N\]/s)
      await meanwhile()
      child.stdin.write(keys)
      const [code] = await once(child, 'close')
      return [code, screen, await unaccepted()]
    }

    await change('Second.')
    for (const keys of ['\r', '\u0004', '\u0003']) {
      expect(await answer(keys)).toEqual([1, expect.stringContaining('Nothing was accepted.'), 'Second.'])
    }
    expect(await answer('y\r', () => change('Third.'))).toEqual([
      1,
      expect.stringContaining('again'),
      'Third.',
    ])
    expect(await answer(' Yes\r')).toEqual([0, expect.stringContaining('Accepted 1 change.'), undefined])
  },
  120_000,
)
