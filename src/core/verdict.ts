import { APPROVALS, type Approval, type DecisionType, type Reason, type Seat } from '../contract/verdict.ts'

export type Group = { role: string } | { person: string }

export interface EscalationStep {
  /** Milliseconds after the request. */
  after: number
  to: Group | { manager_of: 'approver' | 'requester' }
}

/** What one tool entry, rule or limit asks for. */
export interface Demand {
  /** `tool`, `rule:NAME` or `limit:NAME`. */
  source: string
  seats: Seat[]
  escalate?: EscalationStep[] | undefined
}

export interface Verdict {
  approval: Approval
  reasons: Reason[]
  /** Empty unless `approval` is `before_call`, and then never empty. */
  demands: Demand[]
  /** Milliseconds. */
  expires_in: number
  decisions: readonly DecisionType[]
  self_approval: boolean
  /** Only an approval signed by a passkey counts. */
  passkey: boolean
}

export function isStricter(approval: Approval, than: Approval): boolean {
  return APPROVALS.indexOf(approval) > APPROVALS.indexOf(than)
}

/** The verdict that asks for all that either does. It is `recorded` itself if `current` adds nothing. */
export function tighten(recorded: Verdict, current: Verdict): Verdict {
  if (recorded === current) return recorded
  const known = recorded.demands.map((demand) => JSON.stringify(demand))
  const added = current.demands.filter((demand) => !known.includes(JSON.stringify(demand)))
  const stricter = isStricter(current.approval, recorded.approval)
  const passkey = recorded.passkey || current.passkey
  const self_approval = recorded.self_approval && current.self_approval
  if (
    !stricter &&
    added.length === 0 &&
    passkey === recorded.passkey &&
    self_approval === recorded.self_approval
  ) {
    return recorded
  }
  const isNew = (reason: Reason): boolean =>
    !recorded.reasons.some(
      ({ kind, name, approval }) =>
        kind === reason.kind && name === reason.name && approval === reason.approval,
    )
  return {
    ...recorded,
    approval: stricter ? current.approval : recorded.approval,
    reasons: [...recorded.reasons, ...current.reasons.filter(isNew)],
    demands: [...recorded.demands, ...added],
    passkey,
    self_approval,
  }
}
