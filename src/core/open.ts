import type { Action } from './action.ts'
import { amend } from './amend.ts'
import type { AuditEvent } from './event.ts'
import { digestOf } from './hash.ts'
import { GATEWAY } from './people.ts'
import { andThen, endUnsent, eventOf, type Step } from './step.ts'
import type { Verdict } from './verdict.ts'

export type Draft = Omit<Action, 'status' | 'digest' | 'decisions' | 'created_at' | 'expires_at'>

export function verdictFacts(verdict: Verdict): NonNullable<AuditEvent['facts']> {
  return {
    verdict: verdict.approval,
    reasons: verdict.reasons.map(({ kind, name }) => `${kind}:${name}`),
    approvers: verdict.demands.length > 0 ? verdict.demands.map(({ seats }) => seats) : undefined,
    requires_passkey: verdict.passkey || undefined,
  }
}

export function whyDenied(verdict: Verdict): string {
  return verdict.reasons
    .filter(({ approval }) => approval === 'deny')
    .map(({ text }) => text)
    .join(' ')
}

/** A new action: waiting, cleared to go, or denied. `notAfter` is its run's deadline. */
export function openAction(draft: Draft, now: number, notAfter: number | null): Step {
  const { verdict, context } = draft
  const action = amend(draft, {
    status: verdict.approval === 'before_call' || draft.drill ? 'pending_approval' : 'approved',
    digest: digestOf(draft),
    decisions: [],
    created_at: now,
    expires_at: Math.min(now + verdict.expires_in, notAfter ?? Number.POSITIVE_INFINITY),
  })
  const facts = Object.assign(
    {
      tool: action.tool,
      run_id: action.run_id,
      requester: action.requester,
      digest: action.digest,
      policy_version: action.policy_version,
      undoes: action.undoes,
    },
    verdictFacts(verdict),
  )
  const content = {
    arguments: action.arguments,
    goal: context?.goal,
    user_request: context?.user_request,
    evidence: context?.evidence,
    why: verdict.reasons.map(({ text }) => text),
  }
  const requested = { action, events: [eventOf(action, 'action.requested', action.agent, facts, content)] }
  if (verdict.approval !== 'deny') return requested
  return andThen(requested, () => endUnsent(action, 'denied', GATEWAY, whyDenied(verdict), now))
}
