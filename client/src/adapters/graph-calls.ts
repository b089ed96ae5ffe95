import { type BaseMessage, ToolMessage } from '@langchain/core/messages'
import type { StructuredToolInterface } from '@langchain/core/tools'
import { interopParseAsync, isInteropZodSchema } from '@langchain/core/utils/types'
import { Command, interrupt, isCommand } from '@langchain/langgraph'
import type { Yesonce } from '../client.ts'
import { messageOf } from '../errors.ts'
import { callKey } from '../keys.ts'
import type { Outcome } from '../perform.ts'
import type { Run } from '../run.ts'
import type { Abortable, Action } from '../types.ts'
import { Gate, type GateOptions, isPending, type LocalTool, type Refusal, readAsApproved } from './gate.ts'
import { contentOf, conversationOf, lastRequest, messagesOf, textOf } from './langchain-messages.ts'
import { replyTo, reviewerNote } from './reply.ts'

/** The value of the interrupt that a waiting call raises. */
export type ApprovalInterrupt = { type: 'yesonce' } & Pick<
  Action,
  'action_id' | 'run_id' | 'tool' | 'arguments' | 'summary' | 'expires_at'
>

/** Where in a graph a call is made. */
export interface Place extends Abortable {
  configurable?: Record<string, unknown>
  state?: unknown
}

interface GraphCall {
  id?: string
  name: string
  args: unknown
}

/** Tool calls inside a running graph, for the LangGraph and LangChain adapters. */
export class GraphCalls {
  readonly gate: Gate
  readonly #yesonce: Yesonce
  /** By graph task: the calls that have yet to settle or reach a reviewer. */
  readonly #underWay = new Map<unknown, Set<Promise<unknown>>>()

  constructor(yesonce: Yesonce, options: GateOptions) {
    this.#yesonce = yesonce
    this.gate = new Gate(yesonce, options)
  }

  /** A run that has ended takes no calls, so each turn of a thread is a run of its own. */
  runAt({ configurable = {} }: Place, messages: BaseMessage[]): Run {
    const turn = [configurable.thread_id, lastRequest(messages)?.id].filter(Boolean).join(':')
    return this.#yesonce.run((configurable.yesonce_run as string | undefined) ?? (turn || undefined))
  }

  async settle(call: GraphCall, place: Place, local?: LocalTool): Promise<Outcome | Refusal> {
    const { thread_id, checkpoint_ns: task, on_behalf_of } = place.configurable ?? {}
    const messages = messagesOf(place.state)
    const run = this.runAt(place, messages)
    const toolCall = {
      run,
      tool: call.name,
      args: call.args,
      conversation: conversationOf(messages),
      // By thread, so that a replay finds its action however the graph was resumed.
      idempotencyKey: callKey(String(thread_id ?? run.id), call.id ?? `${task}:${call.name}`),
      onBehalfOf: on_behalf_of as string | undefined,
      signal: place.signal,
    }
    for (;;) {
      const outcome = await this.#track(task, this.gate.advance(toolCall, local, this.gate.pauses))
      if (!('action' in outcome && isPending(outcome.action))) return outcome
      // An interrupt ends the whole node, and the process may then exit under the node's other calls.
      await Promise.allSettled(this.#underWay.get(task) ?? [])
      const { action_id, run_id, tool, summary, expires_at, arguments: args } = outcome.action
      // Whatever this returns is only a wake-up: the next round asks the gateway.
      interrupt<ApprovalInterrupt>({
        type: 'yesonce',
        action_id,
        run_id,
        tool,
        arguments: args,
        summary,
        expires_at,
      })
    }
  }

  /** Runs a local tool through `invoke` once the gateway grants it. The reviewer sees the parsed arguments. */
  async guard(
    tool: StructuredToolInterface | undefined,
    call: GraphCall,
    place: Place,
    invoke: (args: Record<string, unknown>) => unknown,
  ): Promise<unknown> {
    const schema = tool?.schema
    const parse = (input: unknown): unknown =>
      isInteropZodSchema(schema) ? interopParseAsync(schema, input) : input
    let args: unknown
    try {
      args = await parse(call.args)
    } catch (error) {
      return answer(call, { refusal: `The arguments do not fit the tool's schema. ${messageOf(error)}` })
    }
    const outcome = await this.settle({ ...call, args }, place, {
      toResult: contentOf,
      run: async (approved) => {
        const { input } = await readAsApproved(approved, [approved, call.args], parse)
        return invoke(input as Record<string, unknown>)
      },
    })
    return answer(call, outcome)
  }

  async #track<T>(task: unknown, work: Promise<T>): Promise<T> {
    const siblings = this.#underWay.get(task) ?? new Set()
    this.#underWay.set(task, siblings.add(work))
    try {
      return await work
    } finally {
      siblings.delete(work)
      if (siblings.size === 0) this.#underWay.delete(task)
    }
  }
}

/** An outcome as a tool's output. */
export function answer({ id, name }: GraphCall, outcome: Outcome | Refusal): unknown {
  if ('action' in outcome && outcome.local && 'value' in outcome.local) {
    const note = reviewerNote(outcome.action)
    const { value } = outcome.local
    if (note && (isCommand(value) || ToolMessage.isInstance(value))) return withNote(value, id, note)
  }
  const reply = replyTo(outcome, textOf)
  if ('value' in reply) return reply.value
  if (!id) return reply.text
  return new ToolMessage({
    tool_call_id: id,
    name,
    content: reply.text,
    status: reply.ok ? 'success' : 'error',
  })
}

/** Puts the note before a tool's own message, keeping its artifact, images and state updates. */
function withNote(output: unknown, id: string | undefined, note: string): unknown {
  if (isCommand(output)) {
    const messages = messagesOf(output.update).map((message) => withNote(message, id, note))
    if (Array.isArray(output.update) || messages.length === 0) return output
    return new Command({ ...output, update: { ...output.update, messages } })
  }
  if (!ToolMessage.isInstance(output) || output.tool_call_id !== id) return output
  const { content, name, status, artifact, tool_call_id } = output
  const noted =
    typeof content === 'string' ? `${note}\nResult: ${content}` : [{ type: 'text', text: note }, ...content]
  return new ToolMessage({ content: noted, name, status, artifact, tool_call_id })
}
