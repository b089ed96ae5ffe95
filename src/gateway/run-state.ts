import { YesonceError } from '../contract/errors.ts'
import type { Requester } from '../core/action.ts'
import type { AgentCaller } from '../core/people.ts'
import { hasEnded, newRun, type Run } from '../core/run.ts'
import type { Tx } from '../store/transaction.ts'
import type { Scope } from './scope.ts'

const invalid = (detail: string): YesonceError => new YesonceError('invalid_request', detail)

/** Who a call is for: the token's person, the one named now, or the one that the run named first. */
export function requesterOf(
  { directory }: Scope,
  caller: AgentCaller,
  named: string | undefined,
  run?: Run,
): Requester | null {
  const { pinnedTo } = caller
  if (named !== undefined && !directory.has(named)) {
    throw invalid(`on_behalf_of names "${named}", who is not among the gateway's people.`)
  }
  if (pinnedTo !== undefined && named !== undefined && named !== pinnedTo) {
    throw invalid(`This token acts for ${pinnedTo} alone. Leave on_behalf_of out.`)
  }
  const name = pinnedTo ?? named
  if (name === undefined) return run?.requester ? { name: run.requester.name, verified: false } : null
  if (run && (run.requester || pinnedTo !== undefined) && run.requester?.name !== name) {
    throw invalid(`This run is for someone other than ${name}. Start another run.`)
  }
  return { name, verified: pinnedTo !== undefined }
}

export function requireRunning(run: Run | undefined, now: number): void {
  if (!run || !hasEnded(run, now)) return
  const how =
    run.ending?.status === 'stopped'
      ? `was stopped by ${run.ending.by}`
      : run.ending
        ? 'has ended'
        : 'is past its deadline'
  throw new YesonceError('run_ended', `The run "${run.id}" ${how}. Nothing more can be done in it.`)
}

/** Starts the run if need be and adds what is news to it. Its requester and the user's request are set once. */
export function mentionRun(
  tx: Tx,
  name: Pick<Run, 'agent' | 'id'>,
  known: Run | undefined,
  news: Partial<Pick<Run, 'requester' | 'user_request' | 'untrusted'>>,
): Run {
  const run = known ?? newRun(name.agent, name.id, tx.now)
  const requester = run.requester ?? news.requester ?? null
  const user_request = run.user_request ?? news.user_request
  const untrusted = run.untrusted || news.untrusted === true
  if (
    known &&
    requester === run.requester &&
    user_request === run.user_request &&
    untrusted === run.untrusted
  )
    return run
  const changed = { ...run, requester, user_request, untrusted }
  tx.putRun(changed)
  if (!known) tx.log({ type: 'run.started', actor: run.agent, facts: { run_id: run.id, requester } })
  return changed
}

export async function taintRun(tx: Tx, agent: string, id: string): Promise<void> {
  mentionRun(tx, { agent, id }, await tx.getRun(agent, id), { untrusted: true })
}
