import type { Approval, DecisionType, Reason } from '../contract/verdict.ts'
import { isStricter, type Verdict } from '../core/verdict.ts'
import { type Scope, scopeOf } from './cel.ts'
import { addDemands } from './demands.ts'
import type { CompiledEntry, Voice } from './entry.ts'
import { hearLimit } from './limits.ts'
import type { Call, Facts } from './types.ts'

/** All that the file says about one tool name. */
export interface Bench {
  name: string
  /** One exact entry, or every matching pattern, the strictest first. */
  entries: readonly [CompiledEntry, ...CompiledEntry[]]
  decisions: readonly DecisionType[]
  selfApproval: boolean
  passkey: boolean
  /** The floor of an `ask` tool, which means nothing without a person. */
  question: Reason | undefined
}

/** `owner` is the agent's, or undefined if the agent is not granted the tool. */
export function judge(bench: Bench, owner: string | undefined, call: Call, facts: Facts): Verdict {
  const { entries } = bench
  const verdict: Verdict = {
    approval: 'none',
    reasons: [],
    demands: [],
    expires_in: entries[0].own.expires_in,
    decisions: bench.decisions,
    self_approval: bench.selfApproval,
    passkey: false,
  }
  if (owner === undefined) {
    const text = `The agent ${call.agent} is not granted this tool.`
    return deny(verdict, { kind: 'grant', name: call.agent, approval: 'deny', text })
  }

  const voices: Voice[] = []
  let scope: Scope | undefined
  for (const entry of entries) {
    if (entry.rules.length === 0) voices.push(entry.own)
    else {
      scope ??= scopeOf(bench.name, call)
      hearRules(entry, scope, voices)
    }
    for (const limit of entry.limits) {
      const voice = hearLimit(limit, facts.limitTotals)
      if (voice) voices.push(voice)
    }
  }
  const reasons = voices.map(({ reason }) => reason)
  reasons.push(...facts.floors)
  if (bench.question && reasons.every(({ approval }) => isStricter('before_call', approval))) {
    reasons.push(bench.question)
  }
  verdict.reasons = reasons.sort(strictestFirst)
  verdict.approval = (reasons[0] as Reason).approval
  if (verdict.approval === 'deny') return verdict

  const deciding = decidingVoices(verdict.approval, voices, entries)
  verdict.expires_in = deciding.reduce((least, { expires_in }) => Math.min(least, expires_in), Infinity)
  if (verdict.approval !== 'before_call') return verdict

  verdict.passkey = bench.passkey || deciding.some(({ passkey }) => passkey)
  const { directory, escalations } = facts
  const text = addDemands(verdict, deciding, { owner, requester: call.requester, directory, escalations })
  return text ? deny(verdict, { kind: 'no_approver', name: entries[0].key, approval: 'deny', text }) : verdict
}

/** A rule that errors counts as a match, and cannot take the place of the entry's own approval. */
function hearRules({ rules, own }: CompiledEntry, scope: Scope, voices: Voice[]): void {
  const before = voices.length
  let anyFailed = false
  for (const rule of rules) {
    let outcome: unknown
    try {
      outcome = rule.when(scope)
    } catch {
      // The library's message can quote arguments, so it is not kept.
    }
    if (outcome === false) continue
    voices.push(outcome === true ? rule.matched : rule.failed)
    anyFailed ||= outcome !== true
  }
  if (anyFailed || voices.length === before) voices.push(own)
}

/** Those that ask for the verdict's level. If only a floor does, the tool's own settings stand in. */
function decidingVoices(approval: Approval, voices: Voice[], entries: Bench['entries']): Voice[] {
  const deciding = voices.filter(({ reason }) => reason.approval === approval)
  if (deciding.length > 0) return deciding
  const named = entries.map(({ own }) => own).filter(({ approvers }) => approvers.length > 0)
  return named.length > 0 ? named : [entries[0].own]
}

export function strictestFirst(a: { approval: Approval }, b: { approval: Approval }): number {
  return a.approval === b.approval ? 0 : isStricter(a.approval, b.approval) ? -1 : 1
}

function deny(verdict: Verdict, reason: Reason): Verdict {
  return { ...verdict, approval: 'deny', reasons: [reason, ...verdict.reasons], demands: [], passkey: false }
}
