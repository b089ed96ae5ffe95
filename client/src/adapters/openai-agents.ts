import { AsyncLocalStorage } from 'node:async_hooks'
import {
  type Agent,
  type AgentInputItem,
  type FunctionTool,
  type NonStreamRunOptions,
  type RunContext,
  Runner,
  type RunResult,
  RunState,
  type ToolInputParameters,
  type ToolOptions,
  tool,
  type Usage,
} from '@openai/agents'
import type { Yesonce } from '../client.ts'
import { messageOf, YesonceError } from '../errors.ts'
import { sameJson, toText } from '../json.ts'
import type { Run, RunOptions } from '../run.ts'
import {
  type Conversation,
  Gate,
  type GateOptions,
  isPending,
  readAsApproved,
  type ToolCall,
} from './gate.ts'
import { replyTo, valueOrText } from './reply.ts'

export type { GateOptions } from './gate.ts'

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own way to say "an agent with any context and output"
type AnyAgent = Agent<any, any>
type Result<A extends AnyAgent> = RunResult<unknown, A>
type SdkOptions = NonStreamRunOptions<unknown, AnyAgent>
type Definition = ToolOptions<ToolInputParameters>

/** A run while this process drives it. */
interface Active {
  run: Run
  conversation: Conversation
  /** The action behind each paused tool call. */
  actions: Record<string, string>
  reportedModelCalls: number
}
type Saved = Pick<Active, 'actions' | 'reportedModelCalls'> & { state: string }

export class OpenAIAgentsGate {
  readonly #yesonce: Yesonce
  readonly #gate: Gate
  readonly #runner: Runner
  readonly #active = new AsyncLocalStorage<Active>()
  readonly #names = new Set<string | undefined>()

  constructor(yesonce: Yesonce, options: GateOptions & { runner?: Runner } = {}) {
    this.#yesonce = yesonce
    this.#gate = new Gate(yesonce, options)
    this.#runner = options.runner ?? new Runner()
  }

  /** The gateway's tools, all or those named. */
  async tools(names?: string[]): Promise<FunctionTool[]> {
    const offered = await this.#gate.offered(names)
    return offered.map(({ name, description, input_schema: parameters }) =>
      this.#gated(name, { name, description, parameters, strict: false } as unknown as Definition),
    )
  }

  /** Like the SDK's `tool()`, behind the gateway's `caller` tool of the same name. */
  guard<Parameters extends ToolInputParameters>(
    definition: ToolOptions<Parameters> & { name: string },
  ): FunctionTool {
    return this.#gated(definition.name, definition as unknown as Definition)
  }

  /** The SDK's `run()` as one run of the gateway, which ends or, with `result.interruptions`, is paused. */
  async run<A extends AnyAgent>(
    agent: A,
    input: string | AgentInputItem[],
    {
      runId,
      deadline,
      onBehalfOf,
      userRequest,
      untrusted,
      ...options
    }: SdkOptions & RunOptions & { runId?: string } = {},
  ): Promise<Result<A>> {
    const run = this.#yesonce.run(runId)
    const active = activeOf(run)
    userRequest ??= typeof input === 'string' ? input : undefined
    await run.start({ deadline, onBehalfOf, userRequest, untrusted, signal: options.signal })
    try {
      return await this.#drive(agent, input, options, active)
    } catch (error) {
      await this.#gate.end(run, { status: 'failed', summary: messageOf(error) })
      throw error
    }
  }

  /** Continues a paused run, in any process. Calls that are still undecided pause it again. */
  async resume<A extends AnyAgent>(agent: A, run: Run, options: SdkOptions = {}): Promise<Result<A>> {
    const { state: text, ...progress } = await run.pausedState<Saved>(options)
    const active = { ...activeOf(run), ...progress }
    const state = await RunState.fromString(agent, text)
    await this.#wake(state, active)
    return this.#drive(agent, state, options, active)
  }

  /** Lets a loop of your own, such as a streamed run, use this gate's tools. You pause or end the run. */
  within<T>(run: Run, work: () => T): T {
    return this.#active.run(activeOf(run), work)
  }

  async #drive<A extends AnyAgent>(
    agent: A,
    input: string | AgentInputItem[] | RunState<unknown, AnyAgent>,
    options: SdkOptions,
    active: Active,
  ): Promise<Result<A>> {
    const result = await this.#active.run(active, () =>
      this.#runner.run<AnyAgent, unknown>(agent, input, {
        ...options,
        callModelInputFilter: async (call) => {
          const data = (await options.callModelInputFilter?.(call)) ?? call.modelData
          active.conversation = conversationOf(data.input)
          return data
        },
      }),
    )
    await this.#reportUsage(active, result.state.usage)
    if (await this.#wake(result.state, active)) return this.#drive(agent, result.state, options, active)
    const { run, actions, reportedModelCalls } = active
    if (result.interruptions.length === 0) await this.#gate.end(run, { summary: toText(result.finalOutput) })
    else await run.pause({ state: result.state.toString(), actions, reportedModelCalls } satisfies Saved)
    return result as Result<A>
  }

  /** The SDK's approval only wakes a call: the gateway's record decides what it does. */
  async #wake(state: RunState<unknown, AnyAgent>, { actions }: Active): Promise<boolean> {
    let woke = false
    for (const item of state.getInterruptions()) {
      if (item.rawItem.type !== 'function_call' || !this.#names.has(item.name)) continue
      const actionId = actions[item.rawItem.callId]
      if (actionId && isPending(await this.#yesonce.get(actionId))) continue
      state.approve(item)
      woke = true
    }
    return woke
  }

  async #reportUsage(active: Active, { requestUsageEntries: entries = [] }: Usage): Promise<void> {
    while (active.reportedModelCalls < entries.length) {
      const index = active.reportedModelCalls++
      const { inputTokens: input_tokens, outputTokens: output_tokens } = entries[index] ?? {}
      await this.#gate.recordModelCall(active.run, { step_id: `model-${index}`, input_tokens, output_tokens })
    }
  }

  async #callOf(
    name: string,
    args: unknown,
    context?: RunContext,
    callId?: string,
  ): Promise<[Active, ToolCall]> {
    const active = this.#active.getStore()
    if (!active) {
      throw new YesonceError(
        'misconfigured',
        `"${name}" runs only under gate.run(), gate.resume() or gate.within().`,
      )
    }
    if (context) await this.#reportUsage(active, context.usage)
    return [active, { run: active.run, tool: name, args, callId, conversation: active.conversation }]
  }

  #gated(name: string, definition: Definition): FunctionTool {
    const gate = this.#gate
    const own = definition.execute as ((...args: unknown[]) => unknown) | undefined
    const gated = tool({
      ...definition,
      needsApproval:
        gate.pauses &&
        (async (context: RunContext, input: unknown, callId = '') => {
          const [active, call] = await this.#callOf(name, input, context, callId)
          const action = await gate.propose(call)
          if (isPending(action)) active.actions[callId] = action.action_id
          return isPending(action)
        }),
      execute: async (input: unknown, context?: RunContext, details?: Details) => {
        const [, call] = await this.#callOf(name, input, context, details?.toolCall?.callId)
        const outcome = await gate.advance(
          { ...call, signal: details?.signal },
          own && {
            run: async (approved) => {
              if (sameJson(approved, input)) return own(input, context, details)
              const { parsed } = await readAsApproved(approved, [approved], parserOf(definition.parameters))
              return own(parsed, context, details)
            },
          },
        )
        return valueOrText(replyTo(outcome))
      },
    } as never)
    this.#names.add(gated.name)
    return gated as FunctionTool
  }
}

type Details = Parameters<FunctionTool['invoke']>[2]
type StandardSchema = {
  '~standard'?: { validate(input: unknown): { value?: unknown } | Promise<{ value?: unknown }> }
}

function parserOf(parameters: unknown): (input: unknown) => Promise<unknown> {
  const schema = (parameters as StandardSchema | undefined)?.['~standard']
  return async (input) => (schema ? (await schema.validate(input)).value : input)
}

function activeOf(run: Run): Active {
  return { run, conversation: { results: [] }, actions: {}, reportedModelCalls: 0 }
}

function conversationOf(items: AgentInputItem[]): Conversation {
  const request = items.findLast((item) => 'role' in item && item.role === 'user')
  return {
    userRequest: request && 'content' in request ? textOf(request.content) : undefined,
    results: items
      .filter((item) => item.type === 'function_call_result')
      .map(({ name, output }) => ({ tool: name, text: textOf(output) })),
  }
}

function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join('\n')
  if (typeof content === 'string') return content
  const { text, type } = content as { text?: string; type?: string }
  return text ?? `[${type}]`
}
