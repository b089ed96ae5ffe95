import { expect, it } from 'vitest'
import { parseConfig } from './load.ts'
import { loadSecrets } from './secrets.ts'

const load = (channel: string, slack = 'U2') =>
  parseConfig(
    `people: { dana: { slack: U1 }, omar: { slack: ${slack} } }
agents: { bot: { owner: dana, tools: [refund] } }
servers: { files: { command: files } }
tools: { refund: { caller: true, approval: before_call, reason: Money. } }
secrets: { key: { env: KEY } }
channels:
  one: { ${channel} }`,
    'yesonce.yaml',
  )
const ROOM = 'teams: { url: "secret:key" }'
const HOOK = 'webhook: { url: "https://a.example", secret: "secret:key" }'
const PUSH = 'push: { private_key: "secret:key", contact: it@example.com }'
const bytes = (count: number, fill = 7) => Buffer.alloc(count, fill).toString('base64')

it.each([
  ['tools: [refnud]', /yesonce.yaml:7[\s\S]*Did you mean "refund"/],
  ['tools: ["billing__*"]', /yesonce.yaml:7[\s\S]*Unknown tool/],
  ['agents: [bot, bots]', /yesonce.yaml:7[\s\S]*Did you mean "bot"/],
])('refuses a channel narrowed to %s', (names, words) => {
  expect(() => load(`${ROOM}, ${names}`)).toThrow(words)
})

it("accepts patterns and a server's tools", () => {
  expect(() => load(`${ROOM}, tools: ["ref*", files__read, "files__*"], agents: ["*"]`)).not.toThrow()
})

it('refuses two people with one Slack member id', () => {
  expect(() => load(ROOM, 'U1')).toThrow(/yesonce.yaml:1[\s\S]*dana has this member id too/)
})

it.each([
  [HOOK, 'not base64!', 'whsec_ and then'],
  [HOOK, `whsec_${bytes(9)}`, '24 bytes or more'],
  [PUSH, bytes(31), '32 bytes'],
  [PUSH, bytes(32, 0), '32 bytes'],
  [ROOM, 'flow.example/run?sig=1', 'an http or https URL'],
])('refuses for %s the secret %s, without quoting it', (channel, KEY, words) => {
  const read = () => loadSecrets(load(channel), { KEY })
  expect(read).toThrow(new RegExp(`yesonce.yaml:7[\\s\\S]*${words}`))
  expect(read).toThrow(expect.objectContaining({ message: expect.not.stringContaining(KEY) }))
})

it.each([
  [HOOK, ` whsec_${bytes(24)}\r\n`],
  [HOOK, bytes(32)],
  [PUSH, Buffer.alloc(32, 251).toString('base64url')],
  [ROOM, 'https://flow.example/run?sig=1'],
])('accepts for %s the secret %j', (channel, KEY) => {
  expect(loadSecrets(load(channel), { KEY }).size).toBe(1)
})
