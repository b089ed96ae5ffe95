import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { startGateway } from '../src/testing/gateway.ts'
import { scriptedClaude } from './claude.ts'
import { BIN } from './world.ts'

const root = fileURLToPath(new URL('../..', import.meta.url))
const modelOf = (name) => `import * as models from ${JSON.stringify(join(root, 'client/test/page-models.ts'))}
const model = await models.${name}()`
const both = ['refund executed', 'send_email executed']

/** What each page takes for granted, and the actions that its code leads to. */
const PAGES = {
  client: ['', [...both, 'ask_support answered', 'refund executed', 'refund rejected']],
  langgraph: [modelOf('langchain'), [...both, 'refund executed']],
  langchain: [modelOf('langchain'), [...both, 'send_email executed']],
  'openai-agents': [modelOf('openai'), both],
  'vercel-ai': [modelOf('vercel'), both],
  'claude-agent-sdk': [
    "const options = JSON.parse(process.env.OPTIONS ?? '')",
    ['refund executed', 'Bash executed'],
  ],
}

async function blocksOf(page, language) {
  const text = await readFile(join(root, `docs/frameworks/${page}.md`), 'utf8')
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code)
}

function node(args, options) {
  const running = promisify(execFile)(process.execPath, args, options)
  onTestFinished(() => running.child.kill())
  return running.catch((error) => expect.unreachable(error.stdout + error.stderr))
}

// Inside the repository, so that the pages' imports find the built client and the frameworks.
let folder: string
beforeAll(async () => {
  await mkdir(join(root, 'data'), { recursive: true })
  folder = await mkdtemp(join(root, 'data/pages-'))
  for (const [page, [given]] of Object.entries(PAGES)) {
    await writeFile(join(folder, `${page}.ts`), [given, ...(await blocksOf(page, 'ts'))].join('\n'))
  }
})
afterAll(() => rm(folder, { recursive: true }))

test('the code on every page, and the examples, type-check against the built client', {
  timeout: 240_000,
}, async () => {
  const config = { extends: '../../examples/tsconfig.json', include: ['.', '../../examples'] }
  await writeFile(join(folder, 'tsconfig.json'), JSON.stringify(config))
  const { stdout } = await node([join(root, 'node_modules/typescript/bin/tsc'), '-p', folder])
  expect(stdout).toBe('')
})

test.each(Object.entries(PAGES))(
  'the code in %s.md runs',
  { timeout: 120_000 },
  async (page, [, expected]) => {
    const billing = createServer((_, response) => response.end('{}')).listen(0, '127.0.0.1')
    await once(billing, 'listening')
    const [yaml] = await blocksOf('client', 'yaml')
    const config = parse(
      yaml.replace('https://billing.example.com', `http://127.0.0.1:${billing.address().port}`),
    )
    config.people = { dana: {} }
    config.tools.Bash = config.tools.send_email
    config.agents['support-bot'].tools.push('Bash')
    const gateway = await startGateway({ config, bin: BIN })
    onTestFinished(() => Promise.all([gateway.stop(), billing.close().closeAllConnections()]))
    const agent = await gateway.client('support-bot')

    await gateway.review('dana', async ({ kind, run_id, arguments: { amount } }) => {
      // The client's page rejects this one itself.
      if (amount === 900) return undefined
      // A page that goes on to start a worker needs its run to have paused.
      if (page !== 'claude-agent-sdk' && run_id && !run_id.startsWith('ticket-')) {
        while (!(await agent.run(run_id).get()).state) await new Promise((resolve) => setTimeout(resolve, 50))
      }
      return kind === 'ask' ? { type: 'respond', message: 'Yes.' } : { type: 'approve' }
    })
    const turns = [
      [{ id: 'toolu_1', name: 'mcp__yesonce__refund', input: { order: 'A-1001', amount: 80 } }],
      [{ id: 'toolu_2', name: 'Bash', input: { command: 'echo A-1001 >> ledger' } }],
    ]
    const env = {
      ...(await gateway.env('support-bot')),
      DANA_TOKEN: await gateway.token('dana'),
      YESONCE_BIN: BIN,
      OPENAI_AGENTS_DISABLE_TRACING: '1',
      OPTIONS: JSON.stringify((await scriptedClaude({ 'Refund order': turns })).options),
    }
    await node(['--import', import.meta.resolve('tsx'), join(folder, `${page}.ts`)], {
      cwd: gateway.folder,
      env,
    })

    const { actions } = await agent.list()
    expect(actions.map(({ tool, status }) => `${tool} ${status}`).sort()).toEqual(expected.toSorted())
  },
)
