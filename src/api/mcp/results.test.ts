import { expect, test } from 'vitest'
import { toolResultOf } from './results.ts'

const closed = (properties) => ({ type: 'object', properties, additionalProperties: false })
const content = '[{"type":"text","text":"Paid."}]'
const edit = { original_arguments: { amount: 80 }, decisions: [{ type: 'edit', by: 'dana' }] }
const remark = { decisions: [{ type: 'approve', by: 'dana', message: 'Fine.' }] }

function resultOf(structure, schema, decided = edit) {
  const result = `{"content":${content},"structuredContent":${structure}}`
  const action = { id: 'act_1', kind: 'mcp', status: 'executed', dispatched_at: 1, arguments: { amount: 37 } }
  const text = toolResultOf({ ...action, ...decided, result }, schema).result
  return { text, ...JSON.parse(text) }
}

test('an edit is told in the structured content, which keeps its digits', () => {
  const { text, structuredContent, isError } = resultOf('{"id":9007199254740993}', { type: 'object' })
  expect(structuredContent.yesonce).toMatch(/dana edited.*"amount":37/s)
  expect([text.includes('"id":9007199254740993'), isError]).toEqual([true, undefined])
})

test('under a closed schema, only the member that repeats the text is added to', () => {
  const schema = closed({ id: { type: 'string' }, said: { type: 'string' } })
  expect(resultOf('{"id":"r1","said":"Paid."}', schema).structuredContent).toEqual({
    id: 'r1',
    said: expect.stringMatching(/^Paid\.\n\n.*dana edited/s),
  })
})

test('where the schema has no room, an edit turns the result into text and a remark does not', () => {
  const schema = closed({ id: { type: 'string' } })
  const edited = resultOf('{"id":"r1"}', schema)
  expect([edited.isError, edited.structuredContent]).toEqual([true, undefined])
  expect(edited.content.map(({ text }) => text)).toEqual([
    'Paid.',
    '{"id":"r1"}',
    expect.stringMatching(/dana edited.*The call succeeded/s),
  ])
  const remarked = resultOf('{"id":"r1"}', schema, remark)
  expect([remarked.isError, remarked.structuredContent]).toEqual([undefined, { id: 'r1' }])
})
