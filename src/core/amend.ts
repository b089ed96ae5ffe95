import type { Action } from './action.ts'

/**
 * `{ ...action, ...changes }`, spelt out. V8 gives each spread copy that gains a field a hidden class of its
 * own, which slows every function that then reads it; these copies all share one.
 */
export function amend<Known extends Partial<Action>>(
  action: Known,
  changes: Partial<Action> & Omit<Action, keyof Known>,
): Action {
  const copy = {
    id: action.id,
    status: action.status,
    agent: action.agent,
    run_id: action.run_id,
    requester: action.requester,
    tool: action.tool,
    kind: action.kind,
    definition: action.definition,
    arguments: action.arguments,
    original_arguments: action.original_arguments,
    replaced_arguments: action.replaced_arguments,
    context: action.context,
    redact: action.redact,
    idempotent: action.idempotent,
    untrusted: action.untrusted,
    salt: action.salt,
    digest: action.digest,
    policy_version: action.policy_version,
    verdict: action.verdict,
    limit_totals: action.limit_totals,
    shares: action.shares,
    decisions: action.decisions,
    escalations: action.escalations,
    watchers: action.watchers,
    stewards: action.stewards,
    blind: action.blind,
    created_at: action.created_at,
    expires_at: action.expires_at,
    approved_by: action.approved_by,
    claim: action.claim,
    dispatched_at: action.dispatched_at,
    deadline: action.deadline,
    settled_at: action.settled_at,
    ending: action.ending,
    result: action.result,
    truncated: action.truncated,
    settlement: action.settlement,
    undoes: action.undoes,
    drill: action.drill,
    erased: action.erased,
    apart: action.apart,
  } satisfies Record<keyof Action, unknown>
  return Object.assign(copy, changes) as Action
}
