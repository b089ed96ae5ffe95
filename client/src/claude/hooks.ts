import { accountOf, reviewerNote } from '../adapters/reply.ts'
import type { Yesonce } from '../client.ts'
import { hasCode, messageOf } from '../errors.ts'
import { cut, toText } from '../json.ts'
import type { Run } from '../run.ts'
import { isClaimable } from '../status.ts'
import type { Action, Evidence } from '../types.ts'

/** The fields of Claude's hook inputs that matter here. */
export interface HookEvent {
  hook_event_name: string
  session_id: string
  cwd?: string
  /** Of `SessionStart`. */
  source?: string
  prompt?: string
  tool_name?: string
  tool_input?: unknown
  tool_use_id?: string
  tool_response?: unknown
  error?: string
  tool_calls?: { tool_use_id: string; tool_response?: unknown }[]
}

export interface HookAnswer {
  hookSpecificOutput?: {
    hookEventName: 'PreToolUse'
    permissionDecision: 'allow' | 'deny'
    permissionDecisionReason: string
    updatedInput?: Record<string, unknown>
    additionalContext?: string
  }
}

/** What one conversation's hooks pass to each other. It never holds an approval. */
export interface Notes {
  get(name: string): string | undefined
  set(name: string, value: string): unknown
  delete(name: string): unknown
  clear(): void
}

export interface HookOptions {
  /** Tools of these MCP servers already go through the gateway. Default: `yesonce`. */
  gatedServers?: string[]
  onBehalfOf?: string
  /** Whether the latest web and MCP results go to the reviewer. Default: true. */
  evidence?: boolean
}

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'SessionEnd',
] as const

const READS_OUTSIDE_TEXT = /^(WebFetch$|WebSearch$|mcp__)/
const TEXT_CHARACTERS = 4000

/** One conversation of Claude Code or the Claude Agent SDK, with its tools as `caller` tools. */
export class ClaudeSession {
  readonly #yesonce: Yesonce
  readonly #id: string
  readonly #notes: Notes
  readonly #options: HookOptions

  constructor(yesonce: Yesonce, id: string, notes: Notes, options: HookOptions) {
    this.#yesonce = yesonce
    this.#id = id
    this.#notes = notes
    this.#options = options
  }

  get run(): Run {
    return this.#yesonce.run(this.#notes.get('run') ?? this.#id)
  }

  /** Before a tool call, every error is a denial. Other events throw theirs. */
  async handle(event: HookEvent, signal?: AbortSignal): Promise<HookAnswer> {
    switch (event.hook_event_name) {
      case 'PreToolUse':
        return this.#gate(event, signal).catch((error) => deny(`The call did not run. ${messageOf(error)}`))
      case 'SessionStart':
        // Nothing names the conversation that a fork copies, so nobody knows what it has read.
        if (event.source === 'fork') this.#noteUntrusted()
        break
      case 'UserPromptSubmit':
        this.#notes.set('request', cut(event.prompt ?? '', TEXT_CHARACTERS))
        await this.#prepare(signal)
        break
      case 'PostToolUse':
        await this.#afterCall(event, 'executed', event.tool_response)
        break
      case 'PostToolUseFailure':
        await this.#afterCall(event, 'failed', { error: event.error })
        break
      case 'PostToolBatch':
        // A claimed call that had neither of the events above was stopped by Claude's own permissions.
        for (const call of event.tool_calls ?? []) {
          await this.#report(call.tool_use_id, 'failed', { error: call.tool_response ?? 'It was not run.' })
        }
        break
      case 'SessionEnd':
        await this.end()
    }
    return {}
  }

  async end(ending: Parameters<Run['end']>[0] = {}): Promise<void> {
    const { run } = this
    this.#notes.clear()
    await run.end(ending).catch((error) => {
      if (!hasCode(error, 'not_found')) throw error
    })
  }

  /** Starts the run if need be, and tells it of untrusted content. No call is proposed until both are done. */
  async #prepare(signal?: AbortSignal): Promise<void> {
    if (!this.#notes.get('run')) this.#notes.set('run', (await this.#startRun(signal)).id)
    if (this.#notes.get('untrusted') !== 'untold') return
    await this.run.start({ untrusted: true, signal })
    this.#notes.set('untrusted', 'told')
  }

  /** A resumed conversation keeps its id and all that it has read, but its earlier runs have ended. */
  async #startRun(signal?: AbortSignal): Promise<Run> {
    const options = { userRequest: this.#notes.get('request'), onBehalfOf: this.#options.onBehalfOf, signal }
    let earlier: Run | undefined
    for (let count = 1; ; count++) {
      const run = this.#yesonce.run(count === 1 ? this.#id : `${this.#id}:${count}`)
      try {
        await run.start(options)
      } catch (error) {
        if (!hasCode(error, 'run_ended')) throw error
        earlier = run
        continue
      }
      if ((await earlier?.get({ signal }))?.untrusted) await run.start({ untrusted: true, signal })
      return run
    }
  }

  #noteUntrusted(): void {
    if (!this.#notes.get('untrusted')) this.#notes.set('untrusted', 'untold')
  }

  async #afterCall(event: HookEvent, status: 'executed' | 'failed', result: unknown): Promise<void> {
    const { tool_name: source = '' } = event
    const isOutside = READS_OUTSIDE_TEXT.test(source)
    if (isOutside) {
      this.#noteUntrusted()
      this.#keepEvidence(source, result)
    }
    await this.#report(event.tool_use_id, status, result)
    if (isOutside) await this.#prepare()
  }

  async #gate(event: HookEvent, signal?: AbortSignal): Promise<HookAnswer> {
    const { tool_name: tool, tool_use_id: callId } = event
    if (typeof tool !== 'string' || !callId) return deny('The hook input has no tool_name or tool_use_id.')
    const { gatedServers = ['yesonce'], onBehalfOf } = this.#options
    if (gatedServers.some((server) => tool.startsWith(`mcp__${server}__`))) return {}
    await this.#prepare(signal)
    const context = {
      goal: event.cwd && `Working in ${event.cwd}`,
      user_request: this.#notes.get('request'),
      evidence: this.#evidence(),
    }
    let action = await this.run.propose(tool, event.tool_input as object, {
      callId,
      context,
      onBehalfOf,
      signal,
    })
    while (action.status !== 'executing' || action.kind !== 'caller') {
      action = await this.#yesonce.waitOrWithdraw(action, { signal })
      if (!isClaimable(action)) break
      const claim = await this.#yesonce.claim(action, { signal })
      action = claim.action
      if (claim.granted) {
        this.#notes.set(`call-${callId}`, action.action_id)
        return allow(action)
      }
    }
    if (action.status === 'executing') return deny('This call has already been started once.')
    return deny(accountOf(action))
  }

  async #report(callId: string | undefined, status: 'executed' | 'failed', result: unknown): Promise<void> {
    const actionId = this.#notes.get(`call-${callId}`)
    if (!actionId) return
    // Forgotten first: if this report is lost, the outcome must stay unknown and not turn into "not run".
    this.#notes.delete(`call-${callId}`)
    await this.#yesonce.report(actionId, status, result)
  }

  #evidence(): Evidence[] {
    return JSON.parse(this.#notes.get('evidence') ?? '[]')
  }

  #keepEvidence(source: string, result: unknown): void {
    if (this.#options.evidence === false) return
    const latest = { source, text: cut(toText(result), TEXT_CHARACTERS), untrusted: true }
    this.#notes.set('evidence', JSON.stringify([...this.#evidence().slice(-2), latest]))
  }
}

/** Only a person's yes replaces Claude's own permission check; a call that nobody saw still faces it. */
function allow(action: Action): HookAnswer {
  if (action.decisions.length === 0) return {}
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'allow',
      permissionDecisionReason: `Approved by ${action.decisions.map(({ by }) => by).join(', ')}.`,
      updatedInput: action.arguments,
      additionalContext: reviewerNote(action) || undefined,
    },
  }
}

function deny(reason: string): HookAnswer {
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    },
  }
}
