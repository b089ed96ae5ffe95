import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { HTTP_STATUS } from '../src/contract/errors.ts'
import { post, TestGateway } from './support/gateway.ts'
import { startUpstream } from './support/upstream.ts'

const page = readFileSync(new URL('../docs/api.md', import.meta.url), 'utf8')

test('the page’s example makes one call, however often it is run', async () => {
  const upstream = await startUpstream()
  const gate = await TestGateway.start({ tools: { refund: post(upstream.origin, 'before_call') } })
  onTestFinished(() => gate.stop().then(upstream.stop))
  const env = { ...process.env, YESONCE_URL: gate.url, AGENT: gate.tokens.bot, PERSON: gate.tokens.dana }
  for (const _ of [1, 2]) {
    const { stdout } = await promisify(execFile)(
      'sh',
      ['-ec', /```sh\n(.*?)```/s.exec(page)?.[1] as string],
      { env },
    )
    expect(JSON.parse(stdout)).toMatchObject({ status: 'executed', receipt: { approved_by: ['dana'] } })
  }
  expect(upstream.received).toHaveLength(1)
})

test('the page lists every error code under its status', () => {
  for (const [code, status] of Object.entries(HTTP_STATUS))
    expect(page).toMatch(new RegExp(`\\| ${status} +\\|.*\`${code}\``))
})
