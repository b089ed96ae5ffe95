import { hasCode, NotExecutedError } from './errors.ts'
import { type EventOptions, followEvents } from './events.ts'
import { cut, toArguments, toJsonText } from './json.ts'
import { freshKey, headerKey } from './keys.ts'
import { type Guarded, performClaimed } from './perform.ts'
import { Run } from './run.ts'
import { isClaimable, isWaiting } from './status.ts'
import { type ClientOptions, pathOf, Transport } from './transport.ts'
import type {
  Abortable,
  Action,
  ActionEvent,
  ActionFilter,
  ActionPage,
  Card,
  Context,
  Decision,
  Tool,
} from './types.ts'

export interface CallOptions extends Abortable {
  runId?: string
  /** The person for whom the agent acts. */
  onBehalfOf?: string
  context?: Context
  /** The same key gives the same action, also in another process. Default: a random one. */
  idempotencyKey?: string
}

type ActionRef = string | Pick<Action, 'action_id'>

/** Under the 30 to 60 seconds after which proxies drop a silent request. */
const HOLD_SECONDS = 25
/** Fits the gateway's default request limit even at three bytes a character. */
const RESULT_CHARACTERS = 300_000

export class Yesonce {
  /** For endpoints that have no method here. */
  readonly transport: Transport

  constructor(options: ClientOptions = {}) {
    this.transport = new Transport(options)
  }

  /** Asks for a call without waiting for a person. An ungated call comes back with its receipt. */
  async propose(tool: string, args: object, options: CallOptions = {}): Promise<Action> {
    const { runId, onBehalfOf, context, signal } = options
    return this.transport.request('POST', '/v1/actions', {
      body: { tool, arguments: toArguments(args), run_id: runId, on_behalf_of: onBehalfOf, context },
      idempotencyKey: await headerKey(options.idempotencyKey ?? freshKey()),
      signal,
    })
  }

  /** Resolves to the settled action; a rejection or a denial is a status. An abort withdraws the call. */
  async call(tool: string, args: object, options: CallOptions = {}): Promise<Action> {
    return this.waitOrWithdraw(await this.propose(tool, args, options), options)
  }

  /** Puts a question to a person through an `ask` tool. Resolves to the answer, or null if none was given. */
  async ask(tool: string, args: object, options: CallOptions = {}): Promise<string | null> {
    const { status, decisions } = await this.call(tool, args, options)
    return status === 'answered'
      ? (decisions.findLast(({ type }) => type === 'respond')?.message ?? null)
      : null
  }

  /** Until the action settles or can be claimed. Outlasts a gateway that is away until the action expires. */
  async wait(ref: string | Action, { signal }: Abortable = {}): Promise<Action> {
    let action = typeof ref === 'string' ? await this.get(ref, { signal }) : ref
    while (isWaiting(action)) {
      const retryFor = Math.max(Date.parse(action.expires_at) - Date.now(), 0) + this.transport.retryFor
      action = await this.transport.request('GET', actionPath(action), {
        wait: HOLD_SECONDS,
        retryFor,
        signal,
      })
    }
    return action
  }

  /** As `wait`, but an abort cancels the action, so that a late yes runs nothing. */
  async waitOrWithdraw(action: Action, { signal }: Abortable = {}): Promise<Action> {
    try {
      return await this.wait(action, { signal })
    } catch (error) {
      if (signal?.aborted) {
        await this.cancel(action, { signal: AbortSignal.timeout(3000) }).catch(this.transport.onError)
      }
      throw error
    }
  }

  get(ref: ActionRef, { signal }: Abortable = {}): Promise<Action> {
    return this.transport.request('GET', actionPath(ref), { signal })
  }

  cancel(ref: ActionRef, { message, signal }: Abortable & { message?: string } = {}): Promise<Action> {
    return this.transport.request('POST', actionPath(ref, 'cancel'), { body: { message }, signal })
  }

  /**
   * Wraps a local function as a `caller` tool. It runs at most once per action, with the approved arguments.
   * A replay under the same idempotency key gives the recorded result.
   *
   * @throws NotExecutedError when there was no yes.
   */
  guard<Args extends object, Value>(
    tool: string,
    fn: Guarded<Args, Value>,
  ): (args: Args, options?: CallOptions) => Promise<Value> {
    return async (args, options = {}) => {
      let action = await this.call(tool, args, options)
      while (isClaimable(action)) {
        const claim = await this.claim(action, options)
        if (claim.granted) {
          const { local } = await performClaimed(this, claim.action, fn, options)
          if (local && 'value' in local) return local.value
          throw local?.error
        }
        action = await this.waitOrWithdraw(claim.action, options)
      }
      if (action.status !== 'executed') throw new NotExecutedError(action)
      return action.receipt?.result as Value
    }
  }

  /** Uses up a `caller` tool's approval. Of all who try, one is granted it and must then `report`. */
  async claim(action: Action, { signal }: Abortable = {}): Promise<{ granted: boolean; action: Action }> {
    try {
      // The key names this attempt alone. Were it replayable, a replay would run the function again.
      const request = { body: { arguments: action.arguments }, idempotencyKey: freshKey(), signal }
      return {
        granted: true,
        action: await this.transport.request('POST', actionPath(action, 'claim'), request),
      }
    } catch (error) {
      if (!hasCode(error, 'approval_required')) throw error
      const current = await this.get(action, { signal })
      if (isClaimable(current) && current.digest === action.digest) throw error
      return { granted: false, action: current }
    }
  }

  /** Says what came of a claimed action. A result that the gateway cannot take whole is recorded as cut text. */
  async report(
    ref: ActionRef,
    status: 'executed' | 'failed',
    result?: unknown,
    { signal }: Abortable = {},
  ): Promise<Action> {
    const send = (result: unknown): Promise<Action> =>
      this.transport.request('POST', actionPath(ref, 'result'), { body: { status, result }, signal })
    const text = toJsonText(result)
    try {
      return await send(text.length > RESULT_CHARACTERS ? cut(text, RESULT_CHARACTERS / 2) : JSON.parse(text))
    } catch (error) {
      if (!hasCode(error, 'too_large', 'invalid_request', 'invalid_arguments')) throw error
      return send(cut(text, 1000))
    }
  }

  /** One page of the actions that this token may see, newest first. */
  list(filter: ActionFilter = {}, { signal }: Abortable = {}): Promise<ActionPage> {
    const query = new URLSearchParams()
    for (const [name, value] of Object.entries(filter)) {
      if (value !== undefined) query.set(name, value instanceof Date ? value.toISOString() : String(value))
    }
    return this.transport.request('GET', `/v1/actions?${query}`, { signal })
  }

  /** Every executed action that matches, newest first, across pages. */
  async *receipts(
    filter: Omit<ActionFilter, 'status'> = {},
    options: Abortable = {},
  ): AsyncGenerator<Action> {
    let cursor = filter.cursor
    do {
      const page = await this.list({ ...filter, status: 'executed', cursor }, options)
      yield* page.actions
      cursor = page.next_cursor ?? undefined
    } while (cursor)
  }

  /** The action with its evidence and warnings, for a person's token. */
  card(ref: ActionRef, { signal }: Abortable = {}): Promise<Card> {
    return this.transport.request('GET', actionPath(ref, 'card'), { signal })
  }

  /** Decides, with a person's token, on the action as it was shown. Sent once: on `unreachable`, look again. */
  decide(
    shown: Pick<Action, 'action_id' | 'digest'>,
    decision: Decision,
    { wait, signal }: Abortable & { wait?: number } = {},
  ): Promise<Action> {
    const body = { ...decision, digest: shown.digest }
    if (body.type === 'edit') body.arguments = toArguments(body.arguments)
    return this.transport.request('POST', actionPath(shown, 'decisions'), { body, wait, retryFor: 0, signal })
  }

  /** Says, with an approver's token, what became of an `outcome_unknown`. */
  settle(
    ref: ActionRef,
    status: 'executed' | 'failed',
    message: string,
    options: Abortable = {},
  ): Promise<Action> {
    const request = { body: { status, message }, retryFor: 0, signal: options.signal }
    return this.transport.request('POST', actionPath(ref, 'settle'), request)
  }

  /** The tools that this agent is granted. */
  async tools({ signal }: Abortable = {}): Promise<Tool[]> {
    return (await this.transport.request<{ tools: Tool[] }>('GET', '/v1/tools', { signal })).tools
  }

  events(options: EventOptions = {}): AsyncGenerator<ActionEvent> {
    return followEvents(this.transport, options)
  }

  /** A handle on a run, new or old. Sends nothing yet. */
  run(id: string = freshKey()): Run {
    return new Run(this, id)
  }
}

function actionPath(ref: ActionRef, verb?: string): string {
  return pathOf('actions', typeof ref === 'string' ? ref : ref.action_id, verb)
}
