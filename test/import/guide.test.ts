import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { freePort, isReady, stopProcess } from '../../rig/processes.ts'
import { Jar, tokenIn } from '../identity/visitor.ts'
import { BIN } from '../support/cli.ts'
import { connectClient, textOf } from '../support/mcp-clients.ts'
import { filesystemServer } from '../support/mcp-servers.ts'
import { project } from './project.ts'

const PATIENT = { timeout: 90_000, interval: 200 }
const page = readFileSync(join(import.meta.dirname, '../../docs/import.md'), 'utf8')
const block = (language) => new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'ms').exec(page)[1]

/** The guide's project. The installed server stands in for the one that npx would download. */
function guideProject() {
  const file = JSON.parse(block('json'))
  file.mcpServers.files = filesystemServer(file.mcpServers.files.args.at(-1))
  return project({ '.mcp.json': file })
}

test('the guide leads from .mcp.json to a first approval in five commands at most', async () => {
  const commands = block('sh').trim().split('\n')
  expect(commands.length).toBeLessThanOrEqual(5)
  const [init, invite, serve] = commands.map((line) => line.replace(/ *#.*/, '').split(' ').slice(1))
  const { folder, at, read, write, run } = guideProject()
  mkdirSync(at('bin'))
  symlinkSync(BIN, at('bin/yesonce'))
  const env = { PATH: at('bin') + delimiter + process.env.PATH }

  expect(await run(init, env)).toMatchObject({ code: 0, stderr: '' })
  // The one departure from the guide: port 7400 may be taken.
  const port = await freePort()
  write('yesonce.yaml', read('yesonce.yaml').replace(':7400', `:${port}`))
  const link = new URL((await run(invite)).stdout)
  const gateway = spawn(process.execPath, [BIN, ...serve], { cwd: folder, stdio: 'ignore' })
  onTestFinished(() => stopProcess(gateway))
  await vi.waitUntil(() => isReady(link.origin), PATIENT)

  const entry = JSON.parse(read('.mcp.json')).mcpServers.files
  expect(entry.command).toBe('yesonce')
  const client = await connectClient('v1', { ...entry, env })
  await vi.waitUntil(
    async () => (await client.listTools()).tools.some(({ name }) => name === 'write_file'),
    PATIENT,
  )
  const writing = client.call('write_file', { path: at('hello.txt'), content: 'Approved.' })

  const inbox = await signIn(link)
  const action = await vi.waitUntil(
    async () => (await inbox('/v1/actions?status=pending_approval')).actions[0],
    PATIENT,
  )
  expect(existsSync(at('hello.txt'))).toBe(false)
  await inbox(`/v1/actions/${action.action_id}/decisions`, { type: 'approve', digest: action.digest })
  expect(textOf(await writing)).toContain('Successfully wrote')
  expect(read('hello.txt')).toBe('Approved.')
}, 240_000)

/** Does what the browser does with a sign-in link. */
async function signIn(link) {
  const headers = { 'sec-fetch-site': 'same-origin', 'content-type': 'application/json' }
  const jar = new Jar()
  const send = async (path, body = undefined) => {
    const response = await fetch(link.origin + path, {
      method: body ? 'POST' : 'GET',
      headers: { ...headers, cookie: jar.header },
      body: JSON.stringify(body),
    })
    jar.keep(response.headers)
    const answer = await response.json()
    expect(response.status, JSON.stringify(answer)).toBe(200)
    return answer
  }
  await send('/v1/sign-in/link', { token: tokenIn(link.href) })
  return send
}

// util-linux's `script` lends the command a terminal.
const hasScript = spawnSync('script', ['--version']).status === 0
if (!hasScript) console.warn('SKIPPED: the tests in a terminal need `script` from util-linux on PATH.')
const inTerminal = test.runIf(hasScript || process.env.CI === 'true')

async function converse(folder, reply) {
  const line = `"${process.execPath}" "${BIN}" init --from .mcp.json`
  const child = spawn('script', ['-qec', line, '/dev/null'], { cwd: folder })
  onTestFinished(() => stopProcess(child))
  let screen = ''
  let answered = 0
  child.stdout.on('data', (chunk) => {
    screen += chunk
    const question = /([^\n]*)\? [\w, ]+ \[\w+\]: /.exec(screen.slice(answered))?.[1]
    if (!question) return
    answered = screen.length
    child.stdin.write(reply(question))
  })
  const [code] = await once(child, 'close')
  return { code, screen }
}

inTerminal(
  'a yes takes the proposals, and the file is rewritten only on request',
  async () => {
    const { folder, config, read, run } = guideProject()
    const before = read('.mcp.json')
    const { code, screen } = await converse(folder, (question) =>
      question.includes('proposals') ? 'Y\r' : '\r',
    )
    expect(code).toBe(0)
    expect(screen).toMatch(/files__write_file +yes +- +- +- +before_call/)
    expect(config().tools).toMatchObject({
      files__read_text_file: { approval: 'none' },
      files__create_directory: { approval: 'after_call' },
      files__write_file: { approval: 'before_call', risks: ['irreversible'] },
    })
    expect(read('.mcp.json')).toBe(before)
    expect((await run(['check', '--strict'])).code).toBe(0)
  },
  120_000,
)

inTerminal(
  'a person decides tool by tool, and "no" is never read as none',
  async () => {
    const { folder, config, read } = guideProject()
    const replies = { proposals: ['each'], move_file: ['no', 'deny'], search_files: ['b'], Point: ['yes'] }
    const { code } = await converse(
      folder,
      (question) =>
        `${
          Object.entries(replies)
            .find(([word]) => question.includes(word))?.[1]
            .shift() ?? ''
        }\r`,
    )
    expect(code).toBe(0)
    expect(config().tools).toMatchObject({
      files__move_file: { approval: 'deny' },
      files__search_files: { approval: 'before_call' },
      files__list_directory: { approval: 'none' },
    })
    expect(read('.mcp.json')).toContain('--token-file')
  },
  120_000,
)

inTerminal(
  'Ctrl-C writes nothing',
  async () => {
    const { folder, at } = guideProject()
    const { code, screen } = await converse(folder, () => '\x03')
    expect([code, screen]).toEqual([1, expect.stringContaining('Nothing was written')])
    expect(['yesonce.yaml', 'yesonce-secrets', 'data'].filter((name) => existsSync(at(name)))).toEqual([])
  },
  120_000,
)
