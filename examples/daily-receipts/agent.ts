import { generateText, stepCountIs } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { Yesonce } from 'yesonce-client'
import { AiGate } from 'yesonce-client/ai'

const yesonce = new Yesonce()
const overdue = new Set(process.argv.slice(2))

// The gateway's receipts are the agent's memory: they say what really happened, and who agreed to it.
const since = new Date(Date.now() - 48 * 3_600_000)
for await (const { arguments: args, receipt } of yesonce.receipts({ tool: 'send_reminder', since })) {
  if (overdue.delete(String(args.invoice))) {
    console.log(`agent: skipping ${args.invoice}, sent with ${receipt?.approved_by}'s approval.`)
  }
}

// Stands in for a real model: one call for each invoice, then a closing word.
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => ({
    content:
      prompt.at(-1)?.role === 'tool'
        ? [{ type: 'text', text: `Dealt with ${[...overdue].join(' and ')}.` }]
        : [...overdue].map((invoice) => ({
            type: 'tool-call',
            toolCallId: invoice,
            toolName: 'send_reminder',
            input: JSON.stringify({ invoice }),
          })),
    finishReason: { unified: prompt.at(-1)?.role === 'tool' ? 'stop' : 'tool-calls', raw: undefined },
    usage: {
      inputTokens: { total: 40, noCache: 40, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 20, text: 20, reasoning: 0 },
    },
    warnings: [],
  }),
})

const gate = new AiGate(yesonce.run(), { mode: 'wait' })
const { text } = await generateText({
  model,
  prompt: `Send reminders for ${[...overdue].join(', ')}.`,
  tools: await gate.tools(),
  stopWhen: stepCountIs(5),
  onStepFinish: gate.onStepFinish,
  onFinish: gate.onFinish,
})
console.log(`agent: ${text}`)
