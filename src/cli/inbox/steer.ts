import type { ActionView } from '../../contract/actions.ts'
import type { Review } from '../../contract/inbox/reviews.ts'
import type { Trace } from '../../contract/inbox/runs.ts'
import type { SwitchBoard, SwitchKind } from '../../contract/inbox/switches.ts'
import { actionText } from './card-text.ts'
import type { Options } from './commands.ts'
import { traceText } from './read.ts'
import { actionPath, connect } from './remote.ts'
import { table } from './text.ts'

interface Reasoned extends Options {
  message?: string
}

interface PauseOptions extends Reasoned {
  tool?: string
  agent?: string
  all?: boolean
}

function boardText(board: SwitchBoard): string {
  if (board.switches.length === 0) return 'No switch is on.'
  return table(
    ['SWITCH', 'ON', 'BY', 'SINCE', 'REASON'],
    board.switches.map(({ kind, target, by, at, reason }) => [kind, target, by, at, reason ?? '']),
  )
}

async function flip(kind: SwitchKind, target: string, on: boolean, options: Reasoned): Promise<void> {
  const remote = await connect(options)
  await remote.report(
    await remote.post<SwitchBoard>('/v1/switches', { kind, target, on, reason: options.message }),
    boardText,
  )
}

function flipPause(on: boolean, options: PauseOptions): Promise<void> {
  const { tool, agent, all } = options
  if ([tool, agent, all].filter(Boolean).length !== 1) {
    throw new Error('Name exactly one of --tool NAME, --agent NAME and --all.')
  }
  return flip(tool ? 'pause_tool' : agent ? 'pause_agent' : 'pause_all', tool || agent || '*', on, options)
}

export function pause(options: PauseOptions): Promise<void> {
  return flipPause(true, options)
}

export function resume(options: PauseOptions): Promise<void> {
  return flipPause(false, options)
}

export function approveEach(tool: string, options: Reasoned & { off?: boolean }): Promise<void> {
  return flip('approve_each', tool, !options.off, options)
}

export function suspend(person: string, options: Reasoned & { off?: boolean }): Promise<void> {
  return flip('suspend', person, !options.off, options)
}

export async function switches(options: Options): Promise<void> {
  const remote = await connect(options)
  await remote.report(await remote.get<SwitchBoard>('/v1/switches'), boardText)
}

export async function stop(run: string, options: Reasoned & { agent?: string }): Promise<void> {
  const remote = await connect(options)
  const path = `/v1/runs/${encodeURIComponent(run)}/stop`
  await remote.report(
    await remote.post<Trace>(path, { reason: options.message }, { agent: options.agent }),
    traceText,
  )
}

export async function review(id: string, outcome: string, options: Reasoned): Promise<void> {
  const remote = await connect(options)
  const answer = await remote.post<Review>(actionPath(id, '/review'), { outcome, message: options.message })
  await remote.report(answer, () => `${id} is ${outcome === 'flag' ? 'flagged' : 'marked fine'}.`)
}

export async function settle(id: string, status: string, options: Reasoned): Promise<void> {
  const remote = await connect(options)
  const answer = await remote.post<ActionView>(actionPath(id, '/settle'), {
    status,
    message: options.message,
  })
  await remote.report(answer, () => actionText(answer))
}

export async function undo(id: string, options: Options): Promise<void> {
  const remote = await connect(options)
  const answer = await remote.post<ActionView>(actionPath(id, '/undo'), {})
  await remote.report(answer, () => actionText(answer))
}
