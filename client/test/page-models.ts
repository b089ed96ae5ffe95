// The `model` that each page leaves to its reader: it makes the calls that the prompt asks for, then stops.
const refund = { id: 'call_1', name: 'refund', args: { order: 'A-1001', amount: 80 } }
const email = { id: 'call_2', name: 'send_email', args: { to: 'kim@example.org', text: 'Refunded.' } }

function callsAfter(history: unknown) {
  const text = JSON.stringify(history)
  if (text.includes(email.id)) return []
  return text.includes('Refund order') ? [refund, email] : [email]
}

export async function langchain() {
  const { AIMessage, fakeModel } = await import('langchain')
  const model = fakeModel()
  for (let turn = 0; turn < 4; turn++) {
    model.respond((messages) => new AIMessage({ content: 'Done.', tool_calls: callsAfter(messages) }))
  }
  return model
}

export async function openai() {
  const { assistantMessage, functionCall, ScriptedModel } = await import('@openai/agents/testing')
  const calls = [refund, email].map(({ id, name, args }) => functionCall(name, args, { callId: id }))
  return new ScriptedModel([calls, [assistantMessage('Done.')]])
}

export async function vercel() {
  const { MockLanguageModelV3 } = await import('ai/test')
  return new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => {
      const calls = callsAfter(prompt).map(({ id, name, args }) => ({
        type: 'tool-call',
        toolCallId: id,
        toolName: name,
        input: JSON.stringify(args),
      }))
      const usage = { inputTokens: {}, outputTokens: {} }
      return {
        content: [{ type: 'text', text: 'Done.' }, ...calls],
        finishReason: { unified: 'stop' },
        usage,
      } as never
    },
  })
}
