import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { setSwitch } from '../../src/gateway/switches.ts'
import { TEAM, TestGateway } from '../support/gateway.ts'
import { EVERYTHING } from '../support/mcp-servers.ts'

const TEXTS = 'demo://resource/dynamic/text/'
let gateway: TestGateway

beforeAll(async () => {
  const grants = { bot: { resources: [`${TEXTS}*`], prompts: ['simple-*'], untrusted: true } }
  const agents = { ...TEAM.agents, other: TEAM.agents.bot }
  gateway = await TestGateway.start({ agents, servers: { all: { ...EVERYTHING, grants } } })
  await vi.waitUntil(() => gateway.gateway.toolbox.get('all__echo'), 60_000)
})
afterAll(() => gateway.stop())

const ask = async (method, params = {}, who = 'bot') =>
  (await gateway.post(who, '/mcp/all', { jsonrpc: '2.0', id: 1, method, params })).body
const lastRead = async () => (await gateway.entries()).findLast(({ type }) => type.startsWith('server.read'))

test('lists show only what is granted', async () => {
  expect((await ask('resources/list')).result.resources).toEqual([])
  expect((await ask('resources/templates/list')).result.resourceTemplates).toMatchObject([
    { uriTemplate: `${TEXTS}{resourceId}` },
  ])
  expect((await ask('prompts/list')).result.prompts).toMatchObject([{ name: 'simple-prompt' }])
  expect((await ask('prompts/list', {}, 'other')).result.prompts).toEqual([])
})

test('a granted read is logged and marks its run', async () => {
  const { result } = await ask('resources/read', { uri: `${TEXTS}1`, _meta: { 'yesonce/run_id': 'r' } })
  expect(result.contents[0].text).toContain('Resource 1')
  expect(await lastRead()).toMatchObject({
    type: 'server.read',
    actor: 'bot',
    content: expect.stringContaining(`${TEXTS}1`),
  })
  expect((await gateway.get('bot', '/v1/runs/r')).body.untrusted).toBe(true)
})

test.each([
  ['resources/read', { uri: 'demo://resource/dynamic/blob/1' }, 'bot'],
  ['resources/read', { uri: `${TEXTS}../blob/1` }, 'bot'],
  ['resources/read', { uri: `${TEXTS}%2E%2e/blob/1` }, 'bot'],
  ['resources/read', { uri: `${TEXTS}.\t./blob/1` }, 'bot'],
  ['resources/read', { uri: `${TEXTS}1` }, 'other'],
  ['prompts/get', { name: 'args-prompt' }, 'bot'],
  [
    'completion/complete',
    { ref: { type: 'ref/prompt', name: 'completable-prompt' }, argument: { name: 'a', value: '' } },
    'bot',
  ],
])('refuses and logs %s of %j by %s', async (method, params, who) => {
  expect((await ask(method, params, who)).error.message).toContain('is not granted')
  const { type, content } = await lastRead()
  expect([type, JSON.parse(content)]).toEqual(['server.read_refused', { params }])
})

test('a pause stops reads too', async () => {
  const pause = { kind: 'pause_agent', target: 'bot', by: 'omar' }
  await setSwitch(gateway.gateway, pause, true)
  expect((await ask('prompts/get', { name: 'simple-prompt' })).error.message).toContain('paused')
  await setSwitch(gateway.gateway, pause, false)
  expect((await ask('prompts/get', { name: 'simple-prompt' })).result.messages).toHaveLength(1)
})
