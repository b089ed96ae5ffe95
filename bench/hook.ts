// The processor time of one `yesonce hook claude-code` process, against that of Node with an empty script.
import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { startGateway } from '../client/src/testing/gateway.ts'
import { STARTER_POLICY } from '../src/cli/hook/starter-policy.ts'

const ROUNDS = 40
const TARGET = 2

const bin = fileURLToPath(new URL('../dist/yesonce.js', import.meta.url))
const gateway = await startGateway({ config: STARTER_POLICY, bin })
const env = { PATH: process.env.PATH, XDG_STATE_HOME: gateway.folder, ...(await gateway.env('claude')) }
const empty = join(gateway.folder, 'empty.js')
writeFileSync(empty, '')

/** In milliseconds, user and system together. */
function processorTime(args: string[], event: object = {}): number {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@"'
  const options = { env, input: JSON.stringify(event), encoding: 'utf8' } as const
  const { status, stdout, stderr } = spawnSync(
    'bash',
    ['--norc', '-c', script, '-', process.execPath, ...args],
    options,
  )
  if (status !== 0 || stdout.includes('deny')) throw new Error(stdout + stderr)
  return stderr.split(' ').reduce((sum, seconds) => sum + 1000 * Number(seconds), 0)
}

const hook = [bin, 'hook', 'claude-code']
const samples = Array.from({ length: ROUNDS }, () => {
  const read = {
    session_id: 'bench',
    tool_use_id: randomUUID(),
    tool_name: 'Read',
    tool_input: { file_path: '/a' },
  }
  return {
    'bare node': processorTime([empty]),
    'start-up, with nothing to send': processorTime(hook, { ...read, hook_event_name: 'PostToolBatch' }),
    'before an ungated call': processorTime(hook, { ...read, hook_event_name: 'PreToolUse' }),
    'after it': processorTime(hook, { ...read, hook_event_name: 'PostToolUse', tool_response: 'text' }),
  }
})
await gateway.stop()

type Case = keyof (typeof samples)[number]
const median = (name: Case): number =>
  samples.map((one) => one[name]).sort((a, b) => a - b)[ROUNDS / 2] as number
const ratio = (name: Case): number => median(name) / median('bare node')
for (const name of Object.keys(samples[0] ?? {}) as Case[]) {
  console.log(`${name.padEnd(32)}${median(name).toFixed(0).padStart(4)} ms  ${ratio(name).toFixed(2)}x`)
}
if (ratio('start-up, with nothing to send') > TARGET) process.exitCode = 1
