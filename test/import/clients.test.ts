// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own variables
import { execFileSync } from 'node:child_process'
import { existsSync, statSync } from 'node:fs'
import { parse } from 'jsonc-parser'
import { expect, onTestFinished, test } from 'vitest'
import { filesystemServer } from '../support/mcp-servers.ts'
import { startUpstream } from '../support/upstream.ts'
import { project } from './project.ts'

const SLOW = 120_000
/** Notes what it was started with, and exits. */
const RECORDER = `require('fs').writeFileSync('seen.json', JSON.stringify({ args: process.argv.slice(2), env: process.env }))`

test(
  'credentials reach their servers, but never the configuration, the screen or git',
  async () => {
    const remote = await startUpstream({ '/mcp': (response) => response.writeHead(401).end() })
    onTestFinished(remote.stop)
    const url = `${remote.origin}/mcp`
    const args = [
      '--token',
      'hush-1',
      "it's $(id)",
      '',
      'postgres://app:hush-2@db/app',
      '--api-key=${MY_KEY}',
      '${DATA}/x',
    ]
    const env = {
      API_KEY: 'Hush:3',
      PLAIN: '${OTHER}',
      PORT: 8080,
      ARN: 'arn:secret:db',
      LEVEL: '${UNSET:-info}',
    }
    const { at, read, run, config, folder } = project({
      '.gitignore': 'data/\n',
      'record.cjs': RECORDER,
      '.mcp.json': {
        mcpServers: {
          'My tool': { command: process.execPath, args: ['record.cjs', ...args], env },
          crm: { type: 'http', url, headers: { Authorization: 'Bearer hush-4', 'X-Team': 'blue' } },
          basic: { url: url.replace('//', '//app:hush%405@') },
          oauth: { type: 'http', url },
          query: { url: `${url}?api_key=hush-6` },
          old: { type: 'sse', url },
        },
      },
    })
    const before = read('.mcp.json')
    const variables = { MY_KEY: 'hush-7', OTHER: 'hush-8', DATA: '/srv/data' }
    const { code, stdout, stderr } = await run(['init', '--from', '.mcp.json', '--rewrite'], variables)
    expect(code, stderr).toBe(0)

    expect(JSON.parse(read('seen.json'))).toMatchObject({
      args: [...args.slice(0, 5), '--api-key=hush-7', '/srv/data/x'],
      env: { API_KEY: 'Hush:3', PLAIN: 'hush-8', PORT: '8080', ARN: 'arn:secret:db', LEVEL: 'info' },
    })
    expect(remote.received.map(({ headers }) => headers.authorization)).toEqual(
      expect.arrayContaining(['Bearer hush-4', `Basic ${btoa('app:hush@5')}`]),
    )
    const token = read('yesonce-secrets/assistant.token').trim()
    for (const secret of ['hush', 'Hush', token])
      expect(stdout + stderr + read('yesonce.yaml')).not.toContain(secret)
    expect(read('.mcp.json')).not.toContain(token)
    expect(config().secrets).toMatchObject({
      my_key: { env: 'MY_KEY' },
      crm_authorization: { file: 'yesonce-secrets/crm_authorization', origins: [remote.origin] },
    })
    expect(Object.keys(config().servers)).toEqual(['My_tool', 'crm', 'basic'])
    expect(stderr).toMatch(/query: .*credential.*\n.*old: .*Streamable HTTP.*\n.*oauth: .*sign-in/)
    expect(JSON.parse(read('.mcp.json')).mcpServers.oauth).toEqual({ type: 'http', url })

    expect(read('yesonce-secrets/.mcp.json.before')).toBe(before)
    for (const name of ['.mcp.json.before', 'crm_authorization', 'assistant.token'])
      expect(statSync(at(`yesonce-secrets/${name}`)).mode & 0o777).toBe(0o600)
    execFileSync('git', ['init', '-q'], { cwd: folder })
    expect(String(execFileSync('git', ['status', '--porcelain'], { cwd: folder }))).not.toContain(
      'yesonce-secrets',
    )
  },
  SLOW,
)

test(
  "VS Code's file keeps its comments, and unattended every tool is before_call",
  async () => {
    const files = JSON.stringify(filesystemServer('${workspaceFolder}'))
    const { read, run, config, folder } = project({
      '.env': 'export WIKI_TOKEN="hush-1"\r  \r\n  # Where\r\nWIKI_SPACE=help # ours\r\n',
      '.vscode/mcp.json': `\uFEFF// Our servers\r\n{\r\n\t"inputs": [{ "id": "wiki-key", "password": true }],\r\n\t"servers": {
\t\t/* Local */ "files": ${files},
\t\t"wiki": { "command": "wiki-mcp", "sandboxEnabled": true, "envFile": "\${workspaceFolder}/.env", "env": { "KEY": "\${input:wiki-key}" } },
\t\t"off": { "command": "off-mcp", "disabled": true }, // for now
\t},\r\n}`,
    })
    const { code, stdout } = await run(['init', '--from', '.vscode/mcp.json', '--rewrite'])
    expect(code).toBe(0)
    const { servers, tools, secrets } = config()
    expect(servers.files).toEqual(filesystemServer(folder))
    expect(servers.wiki.env).toEqual({
      WIKI_TOKEN: 'secret:wiki_wiki_token',
      WIKI_SPACE: 'help',
      KEY: 'secret:wiki_key',
    })
    expect(secrets.wiki_key).toEqual({ env: 'YESONCE_SECRET_WIKI_KEY' })
    expect(stdout).toContain('not carried over: sandboxEnabled')
    expect(stdout).toContain('export YESONCE_SECRET_WIKI_KEY=')
    expect(new Set(Object.values(tools).map(({ approval }) => approval))).toEqual(new Set(['before_call']))
    expect(read('yesonce.yaml')).toContain('before_call # proposed: none')
    expect(read('.vscode/mcp.json')).toMatch(/Our servers.*Local.*for now/s)
    expect(parse(read('.vscode/mcp.json')).servers.files).toMatchObject({ type: 'stdio' })
  },
  SLOW,
)

test(
  "Claude Desktop's variables stay as written, and its file is left alone",
  async () => {
    const remote = {
      command: 'no-such-mcp',
      args: ['--header', 'Authorization:${AUTH}'],
      env: { AUTH: 'Bearer hush-1' },
    }
    const { read, run, config } = project({
      'claude_desktop_config.json': { mcpServers: { remote, other: remote } },
    })
    const before = read('claude_desktop_config.json')
    const { stdout } = await run(['init', '--from', 'claude_desktop_config.json', '--only', 'rem*'])
    expect(config().servers).toEqual({ remote: { ...remote, env: { AUTH: 'Bearer secret:remote_auth' } } })
    expect(stdout).toContain(`"command": ${JSON.stringify(process.execPath)}`)
    expect(read('claude_desktop_config.json')).toBe(before)
  },
  SLOW,
)

test(
  'a server that fails before anything is sent is reported, and the import goes on',
  async () => {
    const remote = await startUpstream()
    onTestFinished(remote.stop)
    const crm = { url: remote.origin, headers: { Authorization: 'Bearer ключ' } }
    const { code, stdout } = await project({ 'mcp.json': { mcpServers: { crm } } }).run([
      'init',
      '--from',
      'mcp.json',
    ])
    expect([code, stdout]).toEqual([0, expect.stringContaining('The tools of crm could not be listed')])
  },
  SLOW,
)

test.each([
  ['```json\n{}\n```', /Remove the ``` lines/],
  [
    '{\n "mcpServers": { "a": { "command": "hush" "args": [] } } }',
    /mcp\.json:2:43: Not valid JSON: comma expected/,
  ],
  ['{"mcpServers": {"a": {"command": "hush"},\n"a": {}}}', /mcp\.json:2:1: The key "a" is there twice/],
  ['{"mcpServers": {"a": {"command": "x", "args": "hush"}}}', /a: args: .*\nNothing in mcp\.json/],
  ['{"name": "hush"}', /lists no MCP servers/],
  ['{"swagger": "2.0"}', /Only OpenAPI 3\.0 and 3\.1/],
  ['{"openapi": "3.1.0", "paths": {"/a": {"get": {}}}}', /--base-url/],
])(
  '%s is refused, and nothing is written',
  async (text, message) => {
    const { at, run } = project({ 'mcp.json': text })
    const { code, stderr } = await run(['init', '--from', 'mcp.json'])
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)])
    expect(stderr).not.toContain('hush')
    expect(existsSync(at('yesonce.yaml')) || existsSync(at('yesonce-secrets'))).toBe(false)
  },
  SLOW,
)
