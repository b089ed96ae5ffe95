import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { BIN } from '../support/cli.ts'
import { TestGateway } from '../support/gateway.ts'
import { connectClient, textOf } from '../support/mcp-clients.ts'
import { filesystemServer, newFolder } from '../support/mcp-servers.ts'
import { recordingServer } from '../support/toolbox.ts'

const page = (name) => readFileSync(join(import.meta.dirname, '../../docs', name), 'utf8')
const blocks = (text, language) =>
  Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms')), ([, block]) => block)

test('the requests in tools.md are the ones that are sent', async () => {
  const { origin, requests } = await recordingServer()
  const text = page('tools.md').replaceAll('https://billing.example.com', origin)
  const secrets = { billing_key: { env: 'KEY', origins: [origin] } }
  const gateway = await TestGateway.start(
    { ...parse(blocks(text, 'yaml')[0]), secrets },
    { env: { KEY: 'not-a-real-key' } },
  )
  onTestFinished(() => gateway.stop())
  const rows = [...text.matchAll(/^\| `(\w+)` +\| `(\{.*?)` +\| `(\w+) (\S+)` +\| (?:`(.*)`)?/gm)]
  expect(rows).toHaveLength(3)
  for (const [, tool, args, method, url, body = ''] of rows) {
    const action = await gateway.propose(tool, JSON.parse(args))
    if (action.status === 'pending_approval') await gateway.decide('dana', action)
    await gateway.settled(action)
    expect(requests.at(-1)).toMatchObject({ method, url, body })
  }
})

test.each([0, 1])('the guide in mcp.md leads to a first approval with client entry %i', async (index) => {
  const folder = newFolder()
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const text = page('mcp.md')
  // The installed server stands in for the one that npx would download.
  const gateway = await TestGateway.start({
    ...parse(blocks(text, 'yaml')[0]),
    servers: { files: filesystemServer(folder) },
  })
  onTestFinished(() => gateway.stop())
  await expect.poll(() => gateway.gateway.toolbox.get('files__write_file')).toBeDefined()
  const filled = blocks(text, 'json')
    [index].replace('http://localhost:7400', gateway.url)
    .replace(/\bTOKEN/, gateway.tokens['support-bot'])
  const entry = JSON.parse(filled).mcpServers.files
  const client = await connectClient(
    'v1',
    entry.url ? entry : { ...entry, command: process.execPath, args: [BIN, ...entry.args] },
  )

  const path = join(folder, 'note.txt')
  const writing = client.call('write_file', { path, content: 'Approved.' })
  const waiting = async () => (await gateway.get('dana', '/v1/actions?status=pending_approval')).body.actions
  await expect.poll(waiting).toHaveLength(1)
  await gateway.decide('dana', (await waiting())[0])
  await writing
  expect(textOf(await client.call('read_text_file', { path }))).toBe('Approved.')
})
