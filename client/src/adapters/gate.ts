import type { Yesonce } from '../client.ts'
import { hasCode, YesonceError } from '../errors.ts'
import { cut, sameJson } from '../json.ts'
import { type Guarded, type Outcome, performClaimed } from '../perform.ts'
import type { Run, RunCallOptions } from '../run.ts'
import { isClaimable } from '../status.ts'
import type { Abortable, Action, Context, JsonObject, RunEnding, Step, Tool } from '../types.ts'

export interface GateOptions {
  /** While a person decides: `wait` in this process, or `pause` in the framework's own way. Default: `pause`. */
  mode?: 'wait' | 'pause'
  /** Whether recent tool results go to the reviewer, and so into the log. Default: true. */
  evidence?: boolean
  /** The price of a model call in US dollars; frameworks report only tokens. */
  cost?: (call: { model?: string; input_tokens: number; output_tokens: number }) => number
}

/** What a framework's history says so far. */
export interface Conversation {
  userRequest?: string
  results: { tool: string; text: string }[]
}

export interface ToolCall extends Omit<RunCallOptions, 'context'> {
  run: Run
  tool: string
  args: unknown
  conversation: Conversation
}

/** Why a call was turned away with no verdict, such as for bad arguments. */
export interface Refusal {
  refusal: string
}

export interface LocalTool {
  run: Guarded<JsonObject, unknown>
  /** The part of the value that belongs in the receipt. */
  toResult?: (value: unknown) => unknown
}

const FOR_THE_MODEL = [
  'invalid_arguments',
  'unknown_tool',
  'idempotency_mismatch',
  'too_large',
  'too_many',
  'approval_required',
] as const
const RECENT_RESULTS = 5
const EVIDENCE_CHARACTERS = 8000

/** What every adapter does with a tool call, whatever the framework. */
export class Gate {
  readonly pauses: boolean
  readonly #yesonce: Yesonce
  readonly #options: GateOptions
  #tools: Tool[] | undefined

  constructor(yesonce: Yesonce, options: GateOptions) {
    this.#yesonce = yesonce
    this.#options = options
    this.pauses = options.mode !== 'wait'
  }

  /** The tools that the gateway itself runs, or asks a person: all that are granted, or those named. */
  async offered(names?: string[]): Promise<Tool[]> {
    this.#tools = await this.#yesonce.tools()
    const tools = this.#tools.filter(({ kind }) => kind !== 'caller')
    if (!names) return tools
    return names.map((name) => {
      const found = tools.find((tool) => tool.name === name)
      if (found) return found
      const known = tools.map((tool) => tool.name).join(', ')
      throw new YesonceError(
        'unknown_tool',
        `The gateway runs no "${name}" for this agent. It runs: ${known}.`,
      )
    })
  }

  async propose({ run, tool, args, conversation, ...options }: ToolCall): Promise<Action | Refusal> {
    try {
      const context = await this.#context(conversation, options)
      return await run.propose(tool, args as object, { ...options, context })
    } catch (error) {
      return refusalOf(error)
    }
  }

  /** Takes a call as far as it goes: to its end or, with `untilPending`, to where it needs a person. */
  async advance(call: ToolCall, local?: LocalTool, untilPending = false): Promise<Outcome | Refusal> {
    const proposed = await this.propose(call)
    if ('refusal' in proposed) return proposed
    const { signal } = call
    let action = proposed
    while (!(untilPending && action.status === 'pending_approval')) {
      action = await this.#yesonce.waitOrWithdraw(action, { signal })
      if (!local || !isClaimable(action)) break
      const claim = await this.#yesonce.claim(action, { signal }).catch(refusalOf)
      if ('refusal' in claim) return claim
      action = claim.action
      if (claim.granted) return performClaimed(this.#yesonce, action, local.run, { ...local, signal })
    }
    return { action }
  }

  /** Bookkeeping never fails the agent. */
  async recordModelCall(run: Run, step: Step): Promise<void> {
    const { model, input_tokens = 0, output_tokens = 0 } = step
    const cost = step.cost ?? this.#options.cost?.({ model, input_tokens, output_tokens })
    await run.step({ ...step, cost }).catch(this.#yesonce.transport.onError)
  }

  async end(run: Run, ending: RunEnding): Promise<void> {
    await run.end(ending).catch((error) => {
      // A run in which nothing was reported was never started.
      if (!hasCode(error, 'not_found')) this.#yesonce.transport.onError(error)
    })
  }

  async #context({ userRequest, results }: Conversation, options: Abortable): Promise<Context> {
    const user_request = userRequest && cut(userRequest, EVIDENCE_CHARACTERS)
    if (this.#options.evidence === false || results.length === 0) return { user_request }
    this.#tools ??= await this.#yesonce.tools(options)
    // Only the gateway's configuration can vouch for a tool.
    const trusted = new Set(this.#tools.filter(({ untrusted }) => !untrusted).map(({ name }) => name))
    const evidence = results
      .filter(({ tool }, index) => !trusted.has(tool) || index >= results.length - RECENT_RESULTS)
      .slice(-2 * RECENT_RESULTS)
      .map(({ tool, text }) => ({
        source: tool,
        text: cut(text, EVIDENCE_CHARACTERS),
        untrusted: !trusted.has(tool),
      }))
    return { user_request, evidence }
  }
}

/** Rethrows what only the developer can mend, such as a bad token or a gateway that stays away. */
function refusalOf(error: unknown): Refusal {
  if (!hasCode(error, ...FOR_THE_MODEL)) throw error
  return { refusal: `This call was refused and did not run. ${error.message}` }
}

export function isPending(result: Action | Refusal): result is Action {
  return 'status' in result && result.status === 'pending_approval'
}

/**
 * The first candidate that a tool's own schema reads as exactly the approved arguments. A default or a
 * transform applied after the yes would run a call that nobody saw.
 */
export async function readAsApproved(
  approved: JsonObject,
  candidates: unknown[],
  parse: (input: unknown) => unknown,
): Promise<{ input: unknown; parsed: unknown }> {
  for (const input of candidates) {
    try {
      const parsed = await parse(input)
      if (sameJson(parsed, approved)) return { input, parsed }
    } catch {}
  }
  const message = 'The tool did not run: its own schema refuses, or would change, the approved arguments.'
  throw new YesonceError('invalid_arguments', message)
}
