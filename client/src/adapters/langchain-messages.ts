import { type AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages'
import { toText } from '../json.ts'
import type { Step } from '../types.ts'
import type { Conversation } from './gate.ts'

export function messagesOf(state: unknown): BaseMessage[] {
  const messages = Array.isArray(state) ? state : (state as { messages?: unknown } | undefined)?.messages
  return Array.isArray(messages) ? messages : []
}

export function lastRequest(messages: BaseMessage[]): BaseMessage | undefined {
  return messages.findLast((message) => message.type === 'human')
}

export function conversationOf(messages: BaseMessage[]): Conversation {
  return {
    userRequest: lastRequest(messages)?.text,
    results: messages
      .filter((message) => message.type === 'tool')
      .map((message) => ({ tool: message.name ?? 'tool', text: message.text })),
  }
}

export function modelCallOf({ usage_metadata: usage, response_metadata: about }: AIMessage): Step {
  const model = about.model_name ?? about.model
  return {
    model: typeof model === 'string' ? model : undefined,
    input_tokens: usage?.input_tokens,
    output_tokens: usage?.output_tokens,
  }
}

export function contentOf(output: unknown): unknown {
  return ToolMessage.isInstance(output) ? output.content : output
}

export function textOf(output: unknown): string {
  return toText(contentOf(output))
}
