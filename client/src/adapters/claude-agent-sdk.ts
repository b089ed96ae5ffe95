import type {
  HookCallback,
  HookCallbackMatcher,
  McpHttpServerConfig,
  Options,
  SDKMessage,
} from '@anthropic-ai/claude-agent-sdk'
import { watchdog } from '../backoff.ts'
import { ClaudeSession, HOOK_EVENTS, type HookEvent, type HookOptions } from '../claude/hooks.ts'
import { inputTokensOf } from '../claude/usage.ts'
import type { Yesonce } from '../client.ts'
import type { RunEnding, Step } from '../types.ts'

export interface ClaudeGateOptions extends HookOptions {
  /** Seconds for which a call waits for a person; then it is withdrawn and denied. Default: 3,600. */
  wait?: number
}

export class ClaudeGate {
  readonly #yesonce: Yesonce
  readonly #options: ClaudeGateOptions
  readonly #sessions = new Map<string, ClaudeSession>()

  constructor(yesonce: Yesonce, options: ClaudeGateOptions = {}) {
    this.#yesonce = yesonce
    this.#options = options
  }

  /** For `options.hooks`. Unlike `canUseTool`, hooks also see calls that a rule or a mode allows. */
  get hooks(): NonNullable<Options['hooks']> {
    const { wait = 3600 } = this.#options
    const hook: HookCallback = async (input, _, { signal }) => {
      const patience = watchdog(wait * 1000, signal, `Nobody decided within ${wait} seconds.`)
      try {
        return await this.#session(input.session_id).handle(input as HookEvent, patience.signal)
      } finally {
        patience.stop()
      }
    }
    const matcher = (event: string): HookCallbackMatcher =>
      event === 'PreToolUse' ? { hooks: [hook], timeout: wait + 30, onFailure: 'block' } : { hooks: [hook] }
    // `watch` ends the run, after the last usage has been reported.
    const events = HOOK_EVENTS.filter((event) => event !== 'SessionEnd')
    return Object.fromEntries(events.map((event) => [event, [matcher(event)]]))
  }

  /** For `options.mcpServers.yesonce`: offers the model the tools that the gateway runs. */
  get mcpServer(): McpHttpServerConfig {
    const { url, authorization } = this.#yesonce.transport
    return { type: 'http', url: `${url}/mcp`, headers: { authorization } }
  }

  /** Passes on a query's messages, reports its model calls and cost, and ends its run with it. */
  async *watch(messages: AsyncIterable<SDKMessage>): AsyncGenerator<SDKMessage> {
    const { onError } = this.#yesonce.transport
    const ids = new Set<string>()
    const meter = new Meter()
    let ending: RunEnding = { status: 'cancelled' }
    try {
      for await (const message of messages) {
        if (message.session_id) ids.add(message.session_id)
        const step = meter.stepOf(message)
        if (step && message.session_id) await this.#session(message.session_id).run.step(step).catch(onError)
        if (message.type === 'result') {
          const summary = message.subtype === 'success' ? message.result : message.subtype
          ending = { status: message.is_error ? 'failed' : 'completed', summary }
        }
        yield message
      }
    } catch (error) {
      ending = { status: 'failed' }
      throw error
    } finally {
      for (const id of ids) {
        await this.#sessions.get(id)?.end(ending).catch(onError)
        this.#sessions.delete(id)
      }
    }
  }

  #session(id: string): ClaudeSession {
    const session = this.#sessions.get(id) ?? new ClaudeSession(this.#yesonce, id, new Map(), this.#options)
    this.#sessions.set(id, session)
    return session
  }
}

/** Turns a query's messages into steps that add up to its totals. */
class Meter {
  readonly #seen = new Set<string>()
  #outputTokens = 0
  #cost = 0

  stepOf(message: SDKMessage): Step | undefined {
    if (message.type === 'assistant' && !this.#seen.has(message.message.id)) {
      // Each content block of a reply comes as a message of its own, before the output has been counted.
      const { id, model, usage } = message.message
      this.#seen.add(id)
      return { step_id: id, model, input_tokens: inputTokensOf(usage) }
    }
    if (message.type !== 'result') return undefined
    const outputTokens = Object.values(message.modelUsage).reduce((sum, usage) => sum + usage.outputTokens, 0)
    const step: Step = {
      type: 'note',
      text: 'Output tokens and cost, as the Claude Agent SDK counts them.',
      output_tokens: Math.max(outputTokens - this.#outputTokens, 0),
      cost: Math.max(message.total_cost_usd - this.#cost, 0),
    }
    this.#outputTokens = outputTokens
    this.#cost = message.total_cost_usd
    return step
  }
}
