import { expect, test } from 'vitest'
import { toolboxOf } from '../../test/support/toolbox.ts'

test('a caller pattern serves any name it matches, but never a tool of a server that is down', async () => {
  const toolbox = await toolboxOf({
    tools: { '*': { caller: true }, question: { ask: true } },
    servers: { files: { command: 'yesonce-no-such-program' } },
  })
  expect(toolbox.get('Bash')).toMatchObject({ name: 'Bash', send: undefined })
  expect(toolbox.get('files__write')).toBeUndefined()
  expect(toolbox.list().map(({ name }) => name)).toEqual(['question'])
  expect(toolbox.servers.get('files').trouble).toContain('ENOENT')
})

test('a definition changes with what the call does, and not with who approves it', async () => {
  const http = { method: 'POST', url: 'https://example.com/a' }
  const definitionOf = async (entry) =>
    (await toolboxOf({ tools: { t: { http, ...entry } } })).get('t').definition
  const original = await definitionOf({})
  expect(await definitionOf({ approval: 'before_call', summary: 'New words' })).toBe(original)
  expect(await definitionOf({ http: { ...http, headers: { a: 'b' } } })).not.toBe(original)
  expect(await definitionOf({ input: { type: 'object' } })).not.toBe(original)
})
