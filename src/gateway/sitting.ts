import type { Config } from '../config/schema.ts'
import type { Action } from '../core/action.ts'
import type { Decide } from '../core/decide.ts'
import type { Refusal } from '../core/step.ts'
import type { Tx } from '../store/transaction.ts'
import type { Scope } from './scope.ts'

interface Sitting {
  approvals: number
  last: number
}

async function approvalsInSitting(tx: Tx, config: Config, person: string): Promise<number> {
  const sitting = await tx.getMark<Sitting>(`sitting:${person}`)
  return sitting && tx.now - sitting.last < config.routing.sitting_break ? sitting.approvals : 0
}

export async function isAtSittingCap(tx: Tx, config: Config, person: string): Promise<boolean> {
  const cap = config.routing.max_per_sitting
  return cap !== undefined && (await approvalsInSitting(tx, config, person)) >= cap
}

/** Counts an approval or edit against `max_per_sitting`, or refuses it. Saying no is never capped. */
export async function takeSeatInSitting(
  { tx, loaded }: Scope,
  action: Action,
  { decision, by }: Decide,
): Promise<Refusal | undefined> {
  const { max_per_sitting: cap, sitting_break } = loaded.config.routing
  if (cap === undefined || (decision !== 'approve' && decision !== 'edit')) return undefined
  if (
    decision === 'approve' &&
    action.decisions.some((vote) => vote.by === by && vote.digest === action.digest)
  )
    return undefined
  const approvals = await approvalsInSitting(tx, loaded.config, by)
  if (approvals >= cap) {
    const minutes = Math.ceil(sitting_break / 60_000)
    return {
      code: 'too_many',
      detail: `You have approved ${cap} in one sitting. Leave this to a colleague, or take a break of ${minutes} min.`,
    }
  }
  tx.putMark(`sitting:${by}`, { approvals: approvals + 1, last: tx.now })
  return undefined
}
