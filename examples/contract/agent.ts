import { Agent, setTracingDisabled, Usage } from '@openai/agents'
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing'
import { Yesonce } from 'yesonce-client'
import { OpenAIAgentsGate } from 'yesonce-client/openai-agents'

setTracingDisabled(true)

// Stands in for a real model. It goes by the history alone, so it carries on in a new process.
const model = new ScriptedModel([
  modelResponder(({ request: { input } }) => {
    const results =
      typeof input === 'string' ? [] : input.filter(({ type }) => type === 'function_call_result')
    const steps = [
      functionCall(
        'ask_legal',
        { question: 'May we accept a liability cap of 12 months?' },
        { callId: 'ask' },
      ),
      functionCall('send_for_signature', { supplier: 'Northwind', months: 24 }, { callId: 'send' }),
    ]
    const output = [steps[results.length] ?? assistantMessage('The contract is out for signature.')]
    return { output, usage: new Usage({ requests: 1, inputTokens: 400, outputTokens: 30, totalTokens: 430 }) }
  }),
])

const yesonce = new Yesonce()
const gate = new OpenAIAgentsGate(yesonce)
const agent = new Agent({ name: 'Contracts', model, tools: await gate.tools() })

// The run's state is kept in the gateway, so this process needs no storage.
const runId = 'northwind-renewal'
const deadline = new Date(Date.now() + 14 * 86_400_000)
const result =
  process.argv[2] === 'start'
    ? await gate.run(agent, 'Renew the Northwind contract.', { runId, deadline })
    : await gate.resume(agent, yesonce.run(runId))

const [waiting] = result.interruptions
console.log(
  `agent (pid ${process.pid}): ${waiting ? `waiting on ${waiting.name}. Exiting.` : result.finalOutput}`,
)
