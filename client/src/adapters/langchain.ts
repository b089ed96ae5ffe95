import type { ToolMessage } from '@langchain/core/messages'
import type { StructuredToolInterface } from '@langchain/core/tools'
import { getConfig } from '@langchain/langgraph'
import { type AgentMiddleware, createMiddleware } from 'langchain'
import type { Yesonce } from '../client.ts'
import type { GateOptions } from './gate.ts'
import { modelCallOf } from './langchain-messages.ts'
import { LangGraphGate } from './langgraph.ts'

export type { ApprovalInterrupt, GateOptions } from './langgraph.ts'

export interface MiddlewareOptions {
  /** Tools that run without the gateway, such as one that only calls another agent. */
  except?: string[]
}

export class LangChainGate extends LangGraphGate {
  /** Sends every tool call of an agent through the gateway, and makes each turn a run. */
  middleware({ except = [] }: MiddlewareOptions = {}): AgentMiddleware {
    const { calls, gated } = this
    // Under `invoke` and `resume`, those report usage and end the run.
    const ownsRun = (): boolean => getConfig().configurable?.yesonce_run === undefined
    return createMiddleware({
      name: 'Yesonce',
      wrapToolCall: async (request, handler) => {
        const { tool, toolCall, state, runtime } = request
        if (except.includes(toolCall.name) || (tool && gated.has(tool))) return handler(request)
        const place = { configurable: getConfig().configurable, signal: runtime.signal, state }
        const output = await calls.guard(
          tool as StructuredToolInterface | undefined,
          toolCall,
          place,
          (args) => handler({ ...request, toolCall: { ...toolCall, args } }),
        )
        return output as ToolMessage
      },
      wrapModelCall: async (request, handler) => {
        const message = await handler(request)
        if (ownsRun()) {
          await calls.gate.recordModelCall(
            calls.runAt(getConfig(), request.state.messages),
            modelCallOf(message),
          )
        }
        return message
      },
      afterAgent: async ({ messages }) => {
        if (ownsRun())
          await calls.gate.end(calls.runAt(getConfig(), messages), { summary: messages.at(-1)?.text })
      },
    })
  }
}

/** In place of `humanInTheLoopMiddleware`: the gateway's configuration says which calls wait, and for whom. */
export function yesonceMiddleware(
  yesonce: Yesonce,
  options: GateOptions & MiddlewareOptions = {},
): AgentMiddleware {
  return new LangChainGate(yesonce, options).middleware(options)
}
