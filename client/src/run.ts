import type { CallOptions, Yesonce } from './client.ts'
import { YesonceError } from './errors.ts'
import { cut } from './json.ts'
import { callKey, freshKey } from './keys.ts'
import { pathOf } from './transport.ts'
import type { Abortable, Action, Json, RunEnding, RunRecord, Step } from './types.ts'

export interface RunOptions extends Abortable {
  /** Nothing in the run can be approved after this. */
  deadline?: Date | string
  onBehalfOf?: string
  userRequest?: string
  /** The agent has read untrusted content, which rules and reviewers are told. This never clears. */
  untrusted?: boolean
}

export interface RunCallOptions extends Omit<CallOptions, 'runId'> {
  /** Names the call within its run, so that a replay gets the same action. */
  callId?: string
}

/** How `pause` marks a run's state. The id tells one pause from the next. */
type Pause = { yesonce_pause: string; saved: Json }

export function pauseOf({ state }: RunRecord): Pause | undefined {
  return typeof state === 'object' && state !== null && 'yesonce_pause' in state
    ? (state as Pause)
    : undefined
}

/** One task of an agent: its calls, its saved state and its usage. */
export class Run {
  readonly yesonce: Yesonce
  readonly id: string

  constructor(yesonce: Yesonce, id: string) {
    this.yesonce = yesonce
    this.id = id
  }

  start({ deadline, onBehalfOf, userRequest, untrusted, signal }: RunOptions = {}): Promise<RunRecord> {
    const body = { deadline, on_behalf_of: onBehalfOf, user_request: userRequest, untrusted }
    return this.#send('PUT', '', body, signal)
  }

  get({ signal }: Abortable = {}): Promise<RunRecord> {
    return this.#send('GET', '', undefined, signal)
  }

  propose(tool: string, args: object, options?: RunCallOptions): Promise<Action> {
    return this.yesonce.propose(tool, args, this.options(options))
  }

  call(tool: string, args: object, options?: RunCallOptions): Promise<Action> {
    return this.yesonce.call(tool, args, this.options(options))
  }

  ask(tool: string, args: object, options?: RunCallOptions): Promise<string | null> {
    return this.yesonce.ask(tool, args, this.options(options))
  }

  /** Options that put a call in this run, for a guarded function. */
  options({ callId, ...options }: RunCallOptions = {}): CallOptions {
    const idempotencyKey = options.idempotencyKey ?? (callId ? callKey(this.id, callId) : undefined)
    return { ...options, idempotencyKey, runId: this.id }
  }

  /** Keeps any JSON with the run. Only its agent can read it. */
  save(state: unknown, { signal }: Abortable = {}): Promise<RunRecord> {
    return this.#send('PUT', '', { state }, signal)
  }

  /** Saves the state and marks the run for a worker to continue once its actions have settled. */
  pause(state: unknown = null, { signal }: Abortable = {}): Promise<RunRecord> {
    return this.#send('PUT', '', { state: { yesonce_pause: freshKey(), saved: state }, paused: true }, signal)
  }

  /** Takes or renews the run's lease, which one holder has at a time. Zero seconds gives it up. */
  async lease(holder: string, seconds: number, { signal }: Abortable = {}): Promise<boolean> {
    return (await this.#send<{ granted: boolean }>('POST', 'lease', { holder, seconds }, signal)).granted
  }

  /** What `save` or `pause` kept. */
  async state<State = Json>(options?: Abortable): Promise<State> {
    const record = await this.get(options)
    const pause = pauseOf(record)
    return (pause ? pause.saved : record.state) as State
  }

  /** As `state`, for a run that must be paused and still open. */
  async pausedState<State = Json>(options?: Abortable): Promise<State> {
    const record = await this.get(options)
    if (record.ended_at) throw new YesonceError('run_ended', `Run ${this.id} has ended (${record.status}).`)
    const pause = pauseOf(record)
    if (!pause) throw new YesonceError('invalid_request', `Run ${this.id} is not paused.`)
    return pause.saved as State
  }

  /** Records a model call, with its tokens and cost, or a note. */
  async step(step: Step, { signal }: Abortable = {}): Promise<void> {
    await this.#send('POST', 'steps', { ...step, step_id: step.step_id ?? freshKey() }, signal)
  }

  /** Ends the run: its open actions expire and it takes no new ones. Ending it again changes nothing. */
  end({ status, summary, signal }: RunEnding & Abortable = {}): Promise<RunRecord> {
    return this.#send('POST', 'end', { status, summary: summary && cut(summary, 19_000) }, signal)
  }

  async #send<T = RunRecord>(method: string, verb: string, body: unknown, signal?: AbortSignal): Promise<T> {
    return this.yesonce.transport.request(method, pathOf('runs', this.id, verb), { body, signal })
  }
}
