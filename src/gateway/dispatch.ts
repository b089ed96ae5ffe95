import { setTimeout as sleep } from 'node:timers/promises'
import { YesonceError } from '../contract/errors.ts'
import type { Action, Outcome } from '../core/action.ts'
import type { Clearance } from '../core/dispatch.ts'
import { GATEWAY } from '../core/people.ts'
import { andThen, type Step } from '../core/step.ts'
import { transition } from '../core/transition.ts'
import type { Verdict } from '../core/verdict.ts'
import type { Tool } from '../tools/types.ts'
import type { Gateway } from './gateway.ts'
import { awaitsServer, callOf, destinationFloor, findTool, standingFloors } from './judge.ts'
import { apply, record } from './record.ts'
import type { CallKeys } from './repeats.ts'
import { taintRun } from './run-state.ts'
import { type Scope, scopeOf } from './scope.ts'
import { pauseOn } from './switches.ts'

const TIMEOUT = 30_000
const CALLER_TIMEOUT = 3_600_000
/** Node fires a longer one at once. */
const LONGEST_TIMER = 2 ** 31 - 1

/** `fresh` is a verdict that this very command gave, which there is no need to work out again. */
export async function clearanceFor(scope: Scope, action: Action, fresh?: Verdict): Promise<Clearance> {
  const { tx, directory, loaded, gateway } = scope
  const held = pauseOn(tx.settings, action) !== undefined || gateway.stopping.aborted
  const known = findTool(scope, action.tool)
  if (!known) return { current: awaitsServer(scope, action.tool) ? 'unknown' : null, directory, held }
  const { tool, rules } = known
  const verdict =
    fresh ??
    rules.judge(await callOf(scope, action), {
      directory,
      limitTotals: action.limit_totals ?? {},
      escalations: action.escalations,
      floors: [
        destinationFloor(tool, action.arguments),
        ...standingFloors(tx.settings, known, action.agent),
      ].filter((floor) => floor !== undefined),
    })
  const timeout = rules.entry.timeout ?? (rules.kind === 'caller' ? CALLER_TIMEOUT : TIMEOUT)
  return {
    current: { definition: tool.definition, verdict, timeout, policy_version: loaded.policyVersion },
    directory,
    held,
  }
}

/**
 * Records a step and, if it leaves the action approved, uses the approval up in the same commit. This is
 * the only place from which a call is sent, and it sends only once that commit is on disk.
 */
export async function recordAndDispatch(
  scope: Scope,
  before: Action | undefined,
  step: Step,
  keys?: CallKeys,
): Promise<Step> {
  if (step.refusal || step.action.status !== 'approved') return record(scope, before, step, keys)
  const { current, directory, held } = await clearanceFor(
    scope,
    step.action,
    before ? undefined : step.action.verdict,
  )
  const released = andThen(step, (action) =>
    transition(action, { type: 'release', current, directory, held }, scope.tx.now),
  )
  const recorded = await record(scope, before, released, keys)
  const { action } = recorded
  if (action.status === 'executing') {
    const { gateway } = scope
    const tool = scope.toolbox.get(action.tool) as Tool
    scope.tx.afterCommit(() => {
      const sending = send(gateway, tool, action).then(() => void gateway.sending.delete(sending))
      gateway.sending.add(sending)
    })
  }
  return recorded
}

async function send(gateway: Gateway, tool: Tool, action: Action): Promise<void> {
  const { store, log } = gateway
  const timeout = Math.min((action.deadline as number) - store.now(), LONGEST_TIMER)
  let outcome: Outcome
  try {
    // Past its deadline another node may have told a person that the call is lost, so it must not leave.
    outcome =
      timeout > 0 && tool.send
        ? await tool.send({ actionId: action.id, arguments: action.arguments, timeout })
        : { status: 'failed', detail: 'The gateway stalled past the timeout, and nothing was sent.' }
  } catch (error) {
    log.error({ err: error, action_id: action.id }, 'A tool failed unexpectedly')
    outcome = { status: 'lost', detail: 'The gateway met an error of its own while sending.' }
  }
  // The outcome exists only here, so it is offered until the database takes it. The call is never repeated.
  for (let attempt = 1; ; attempt++) {
    try {
      await store.write(
        async (tx) =>
          finish(scopeOf(gateway, tx), (await tx.getAction(action.id)) as Action, GATEWAY, outcome),
        {
          action: action.id,
        },
      )
      return
    } catch (error) {
      const isOutage = error instanceof YesonceError && error.code === 'unavailable'
      if ((!isOutage || gateway.stopping.aborted) && attempt >= 8) {
        log.error(
          { err: error, action_id: action.id, status: outcome.status },
          'An outcome could not be recorded',
        )
        return
      }
      await sleep(Math.min(100 * attempt, 1000))
    }
  }
}

/** Records an outcome. What an untrusted tool returned taints its run. */
export async function finish(scope: Scope, action: Action, actor: string, outcome: Outcome): Promise<Step> {
  const kept = action.erased ? { status: outcome.status } : outcome
  const step = await apply(scope, action, { type: 'finish', actor, outcome: kept })
  if (action.run_id !== null && step.events.length > 0 && outcome.result !== undefined) {
    if (scope.policy.tool(action.tool)?.entry.untrusted) await taintRun(scope.tx, action.agent, action.run_id)
  }
  return step
}
