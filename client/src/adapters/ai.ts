import { asSchema, jsonSchema, type ModelMessage, type Tool, type ToolModelMessage, type ToolSet } from 'ai'
import { YesonceError } from '../errors.ts'
import { sameJson, toText } from '../json.ts'
import type { Run } from '../run.ts'
import {
  type Conversation,
  Gate,
  type GateOptions,
  isPending,
  type LocalTool,
  readAsApproved,
  type ToolCall,
} from './gate.ts'
import { replyTo } from './reply.ts'

export type { GateOptions } from './gate.ts'

/** The parts of a step that versions 6 and 7 share. */
interface StepResult {
  text: string
  content: readonly { type: string }[]
  usage: { inputTokens?: number; outputTokens?: number }
  response: { modelId?: string }
}

type Execution = Parameters<NonNullable<Tool['execute']>>[1]

/** What a gated tool returns when there is no value of the tool's own, or more to say than that. */
export interface GatewayOutput {
  yesonce: { ok: boolean; text: string }
}

/** One run of an agent built on the Vercel AI SDK, version 6 or 7. */
export class AiGate {
  readonly #gate: Gate
  readonly #run: Run
  readonly #names = new Set<string>()

  constructor(run: Run, options: GateOptions = {}) {
    this.#run = run
    this.#gate = new Gate(run.yesonce, options)
  }

  /** The gateway's tools, all or those named. */
  async tools(names?: string[]): Promise<ToolSet> {
    const offered = await this.#gate.offered(names)
    return Object.fromEntries(
      offered.map(({ name, description, input_schema }) => [
        name,
        this.#gated(name, { description, inputSchema: jsonSchema(input_schema) } as Tool),
      ]),
    )
  }

  /** Puts tools of your own behind the gateway's `caller` tools of the same names. */
  guard(tools: ToolSet): ToolSet {
    return Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => {
        if (!tool.execute)
          throw new YesonceError('misconfigured', `The tool "${name}" has no execute to guard.`)
        return [name, this.#gated(name, tool as Tool)]
      }),
    )
  }

  /** Reports each model call. */
  readonly onStepFinish = ({ usage, response }: StepResult): Promise<void> =>
    this.#gate.recordModelCall(this.#run, {
      model: response.modelId,
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
    })

  /** Ends the run, unless it stopped to wait for a person. */
  readonly onFinish = async (lastStep: StepResult): Promise<void> => {
    if (!isPaused(lastStep)) await this.#gate.end(this.#run, { summary: lastStep.text })
  }

  /**
   * The messages with which to continue a paused run. It wakes the calls of this gate's tools and grants
   * nothing: the gateway's record decides what each of them does.
   */
  wake(messages: ModelMessage[]): ModelMessage[] {
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant'))
    const ours = partsOf(turn).flatMap((part) =>
      part.type === 'tool-call' && this.#names.has(part.toolName) ? part.toolCallId : [],
    )
    const content: ToolModelMessage['content'] = approvalRequests(turn)
      .filter(({ toolCallId }) => ours.includes(toolCallId))
      .map(({ approvalId }) => ({ type: 'tool-approval-response', approvalId, approved: true }))
    return content.length === 0 ? messages : [...messages, { role: 'tool', content }]
  }

  #gated(name: string, tool: Tool): Tool {
    this.#names.add(name)
    const gate = this.#gate
    const callOf = (args: unknown, { toolCallId, messages, abortSignal }: Execution): ToolCall => ({
      run: this.#run,
      tool: name,
      args,
      callId: toolCallId,
      conversation: conversationOf(messages),
      signal: abortSignal,
    })
    return {
      ...tool,
      outputSchema: undefined,
      // On resume the SDK asks again, and refuses a call that no longer needs its approval.
      needsApproval: async (input, execution) =>
        approvalRequests(execution.messages).some(({ toolCallId }) => toolCallId === execution.toolCallId) ||
        (gate.pauses && isPending(await gate.propose(callOf(input, execution)))),
      execute: async (input, execution) => {
        const reply = replyTo(await gate.advance(callOf(input, execution), localOf(tool, input, execution)))
        return 'value' in reply ? reply.value : ({ yesonce: reply } satisfies GatewayOutput)
      },
      toModelOutput: (result) => {
        const { output } = result
        const said = (output as Partial<GatewayOutput> | undefined)?.yesonce
        if (said) return { type: said.ok ? 'text' : 'error-text', value: said.text }
        if (tool.toModelOutput) return tool.toModelOutput(result)
        return typeof output === 'string'
          ? { type: 'text', value: output }
          : { type: 'json', value: output ?? null }
      },
    } as Tool
  }
}

/** Whether a result of `generateText` stopped to wait for a person. */
export function isPaused(result: Pick<StepResult, 'content'>): boolean {
  return result.content.some(({ type }) => type === 'tool-approval-request')
}

function localOf(
  { execute, inputSchema }: Tool,
  input: unknown,
  execution: Execution,
): LocalTool | undefined {
  if (!execute) return undefined
  const parse = async (value: unknown): Promise<unknown> => {
    const result = (await asSchema(inputSchema).validate?.(value)) ?? { success: true, value }
    if (!result.success) throw result.error
    return result.value
  }
  return {
    run: async (approved) => {
      const args = sameJson(approved, input)
        ? input
        : (await readAsApproved(approved, [approved], parse)).parsed
      let output = await execute(args, execution)
      // A streaming tool's last value is its result.
      if (output?.[Symbol.asyncIterator]) for await (const part of output) output = part
      return output
    },
  }
}

type Part = Exclude<ModelMessage['content'], string>[number]

function partsOf(messages: ModelMessage[]): Part[] {
  return messages.flatMap<Part>(({ content }) =>
    typeof content === 'string' ? { type: 'text', text: content } : content,
  )
}

function approvalRequests(messages: ModelMessage[]): { approvalId: string; toolCallId: string }[] {
  return partsOf(messages).filter((part) => part.type === 'tool-approval-request')
}

function conversationOf(messages: ModelMessage[]): Conversation {
  const request = partsOf(messages.filter(({ role }) => role === 'user').slice(-1))
  return {
    userRequest: request.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n') || undefined,
    results: partsOf(messages)
      .filter((part) => part.type === 'tool-result')
      .map(({ toolName, output }) => ({
        tool: toolName,
        text: toText('value' in output ? output.value : output),
      })),
  }
}
