import { BaseCallbackHandler } from '@langchain/core/callbacks/base'
import type { AIMessage } from '@langchain/core/messages'
import type { ChatGeneration, LLMResult } from '@langchain/core/outputs'
import { mergeConfigs, type RunnableConfig } from '@langchain/core/runnables'
import {
  DynamicStructuredTool,
  type StructuredToolInterface,
  type ToolRunnableConfig,
} from '@langchain/core/tools'
import { getConfig, getCurrentTaskInput, isInterrupted } from '@langchain/langgraph'
import type { Yesonce } from '../client.ts'
import { messageOf, YesonceError } from '../errors.ts'
import type { Run, RunOptions } from '../run.ts'
import type { Action } from '../types.ts'
import type { GateOptions } from './gate.ts'
import { answer, GraphCalls } from './graph-calls.ts'
import { messagesOf, modelCallOf } from './langchain-messages.ts'

export type { GateOptions } from './gate.ts'
export type { ApprovalInterrupt } from './graph-calls.ts'

/** A compiled graph, or an agent from `createAgent`. */
interface Graph<Input, Output> {
  invoke(input: Input, config?: never): Promise<Output>
}

type GraphConfig = RunnableConfig & { context?: unknown }

export class LangGraphGate {
  protected readonly calls: GraphCalls
  /** Tools that already go through the gateway. */
  protected readonly gated = new WeakSet<object>()
  readonly #yesonce: Yesonce

  constructor(yesonce: Yesonce, options: GateOptions = {}) {
    this.#yesonce = yesonce
    this.calls = new GraphCalls(yesonce, options)
  }

  /** The gateway's tools, all or those named, for a `ToolNode` and `bindTools`. */
  async tools(names?: string[]): Promise<StructuredToolInterface[]> {
    const offered = await this.calls.gate.offered(names)
    return offered.map(({ name, description, input_schema: schema }) =>
      this.#tool({ name, description, schema }, async (args, config) => {
        const call = { id: config.toolCall?.id, name, args }
        return answer(call, await this.calls.settle(call, config))
      }),
    )
  }

  /** Puts a tool of your own behind the gateway's `caller` tool of the same name. */
  guard(tool: StructuredToolInterface): StructuredToolInterface {
    const { name, description, schema, returnDirect } = tool
    return this.#tool({ name, description, schema, returnDirect }, (parsed, config) => {
      const { toolCall } = config
      const call = { id: toolCall?.id, name, args: toolCall?.args ?? parsed }
      return this.calls.guard(tool, call, config, (args) =>
        tool.invoke(toolCall ? { ...toolCall, args } : args, config),
      )
    })
  }

  /** Calls a gateway tool from a node's own code. Give each call of one tool in one node its own `callId`. */
  async call(tool: string, args: object, { callId }: { callId?: string } = {}): Promise<Action> {
    const place = { ...getConfig(), state: getCurrentTaskInput() }
    const outcome = await this.calls.settle({ id: callId, name: tool, args }, place)
    if ('refusal' in outcome) throw new YesonceError('invalid_request', outcome.refusal)
    return outcome.action
  }

  /** `graph.invoke` as one run: reports its model calls, then ends it or marks it as paused. */
  async invoke<Input, Output>(
    graph: Graph<Input, Output>,
    input: NoInfer<Input>,
    config: GraphConfig = {},
    { runId, ...options }: RunOptions & { runId?: string } = {},
  ): Promise<Output> {
    const run = this.#yesonce.run(runId)
    await run.start({ signal: config.signal, ...options })
    try {
      return await this.#drive(graph, input, config, run)
    } catch (error) {
      await this.calls.gate.end(run, { status: 'failed', summary: messageOf(error) })
      throw error
    }
  }

  /** Continues a run that `invoke` paused, in any process that has the same checkpointer. */
  async resume<Output>(graph: Graph<never, Output>, run: Run, config: GraphConfig = {}): Promise<Output> {
    const { thread_id } = await run.pausedState<{ thread_id: string }>(config)
    // With no resume value, none can be taken as the answer to an interrupt of the graph's own.
    return this.#drive(graph, null, { ...config, configurable: { ...config.configurable, thread_id } }, run)
  }

  async #drive<Output>(
    graph: Graph<never, Output>,
    input: unknown,
    config: GraphConfig,
    run: Run,
  ): Promise<Output> {
    const { gate } = this.calls
    const usage = BaseCallbackHandler.fromMethods({
      handleLLMEnd: async ({ generations }: LLMResult) => {
        const message = (generations[0]?.[0] as ChatGeneration | undefined)?.message
        await gate.recordModelCall(run, message ? modelCallOf(message as AIMessage) : {})
      },
    })
    usage.awaitHandlers = true
    const merged = mergeConfigs(config, { callbacks: [usage], configurable: { yesonce_run: run.id } })
    const output = await graph.invoke(input as never, merged as never)
    if (isInterrupted(output)) await run.pause({ thread_id: config.configurable?.thread_id })
    else await gate.end(run, { summary: messagesOf(output).at(-1)?.text })
    return output
  }

  #tool(
    fields: Pick<StructuredToolInterface, 'name' | 'description' | 'schema'> & { returnDirect?: boolean },
    func: (args: unknown, config: ToolRunnableConfig) => Promise<unknown>,
  ): StructuredToolInterface {
    const tool = new DynamicStructuredTool({ ...fields, func: (args, _, config) => func(args, config ?? {}) })
    this.gated.add(tool)
    return tool
  }
}
