import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { TestGateway } from '../support/gateway.ts'
import {
  actionsAbout,
  CLIENTS,
  connectClient,
  connectToGateway,
  pendingAbout,
  textOf,
} from '../support/mcp-clients.ts'
import { EVERYTHING, filesystemServer, newFolder } from '../support/mcp-servers.ts'

const folder = newFolder()
const free = { approval: 'none', reason: 'Harmless.' }
let gateway: TestGateway

beforeAll(async () => {
  gateway = await TestGateway.start({
    servers: {
      files: filesystemServer(folder),
      all: { ...EVERYTHING, grants: { bot: { resources: ['*'], prompts: ['*'] } } },
    },
    tools: { 'files__read_*': free, 'all__*': free },
  })
  await vi.waitUntil(
    () => gateway.gateway.toolbox.get('all__echo') && gateway.gateway.toolbox.get('files__edit_file'),
    60_000,
  )
})
afterAll(async () => {
  await gateway.stop()
  rmSync(folder, { recursive: true })
})

const UNGATED = [
  ['echo', { message: 'Grüße\u2028"\n😀' }],
  ['get-sum', { a: 0.1, b: 0.2 }],
  ['get-tiny-image', {}],
  ['get-structured-content', { location: 'Chicago' }],
  ['get-annotated-message', { messageType: 'error', includeImage: true }],
  ['get-resource-links', { count: 2 }],
]

describe.each(CLIENTS)('the $sdk client over $door', (kind) => {
  const directly = (server) => connectClient(kind.sdk === 'v1' ? 'v1' : 'v2', server)

  test('sees and gets what a direct connection gives', async () => {
    const [direct, gated] = await Promise.all([directly(EVERYTHING), connectToGateway(gateway, kind, 'all')])
    // The stateless revision has no `execution`, and its client drops it.
    const toolsOf = async (client) => (await client.listTools()).tools.map(({ execution, ...tool }) => tool)
    const tools = await toolsOf(gated)
    expect(tools.slice(0, -2)).toEqual(await toolsOf(direct))
    expect(tools.slice(-2).map(({ name }) => name)).toEqual(['yesonce_wait', 'yesonce_history'])
    for (const [name, args] of UNGATED)
      expect(await gated.call(name, args)).toEqual(await direct.call(name, args))

    const { resources } = await direct.listResources()
    expect((await gated.listResources()).resources).toEqual(resources)
    const { uri } = resources[0]
    expect((await gated.readResource({ uri })).contents).toEqual(
      (await direct.readResource({ uri })).contents,
    )
    const prompt = { name: 'args-prompt', arguments: { city: 'Oslo' } }
    expect(await gated.getPrompt(prompt)).toEqual(await direct.getPrompt(prompt))
    const partial = {
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    }
    expect(await gated.complete(partial)).toEqual(await direct.complete(partial))

    const progress = []
    await gated.call(
      'trigger-long-running-operation',
      { duration: 1, steps: 4 },
      { onprogress: (one) => progress.push(one) },
    )
    expect(progress[0]).toMatchObject({ progress: 1, total: 4 })
  })

  test('has a write held, edited, approved and made once', async () => {
    const [direct, client] = await Promise.all([
      directly(filesystemServer(folder)),
      connectToGateway(gateway, kind),
    ])
    await client.listTools()
    const path = join(folder, randomUUID())
    writeFileSync(path, 'x')
    const editing = client.call('files__edit_file', {
      path,
      edits: [{ oldText: 'x', newText: 'x proposed' }],
    })
    const action = await pendingAbout(gateway, path)
    expect(readFileSync(path, 'utf8')).toBe('x')
    await gateway.decide('dana', action, 'edit', {
      arguments: { path, edits: [{ oldText: 'x', newText: 'x edited' }] },
    })

    const result = await editing
    expect(readFileSync(path, 'utf8')).toBe('x edited')
    expect(result.structuredContent.content).toMatch(/\+x edited.*dana edited the arguments/s)
    expect(result.isError).toBeFalsy()
    expect(result.content.at(-1).text).toMatch(/dana edited the arguments.*"newText":"x edited"/s)
    expect(result._meta['yesonce/action']).toMatchObject({
      action_id: action.action_id,
      approved_by: ['dana'],
    })
    expect(await actionsAbout(gateway, path)).toHaveLength(1)
    for (const args of [{ path }, { path: `${path}.missing` }]) {
      expect(await client.call('files__read_text_file', args)).toEqual(
        await direct.call('read_text_file', args),
      )
    }
  })

  test('cancels the action by cancelling the call, and hears a rejection despite an output schema', async () => {
    const client = await connectToGateway(gateway, kind, 'files')
    await client.listTools()
    const args = { path: join(folder, randomUUID()), content: 'x' }
    const canceller = new AbortController()
    const writing = client.call('write_file', args, { signal: canceller.signal })
    const first = await pendingAbout(gateway, args.path)
    canceller.abort()
    await expect(writing).rejects.toThrow()
    await expect.poll(async () => (await actionsAbout(gateway, args.path))[0].status).toBe('cancelled')

    const again = client.call('write_file', args)
    const second = await pendingAbout(gateway, args.path)
    await gateway.decide('dana', second, 'reject', { message: 'Not there.' })
    const result = await again
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining('Not there.')])
    expect([second.action_id === first.action_id, existsSync(args.path)]).toEqual([false, false])
  })
})
