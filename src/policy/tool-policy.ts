import type { ToolEntry } from '../config/tool-schema.ts'
import type { JsonObject } from '../contract/json.ts'
import type { DecisionType, Reason, ToolKind } from '../contract/verdict.ts'
import type { Verdict } from '../core/verdict.ts'
import { scopeOf } from './cel.ts'
import { type Bench, judge } from './judge.ts'
import { probeLimit } from './limits.ts'
import type { Call, Facts, LimitProbe, ToolPolicy } from './types.ts'

const CALL_DECISIONS: readonly DecisionType[] = ['approve', 'edit', 'reject']
const ASK_DECISIONS: readonly DecisionType[] = ['respond', 'reject']

/** `ownerIfGranted` gives an agent's owner, if the agent is granted this tool. */
export function toolPolicy(
  name: string,
  kind: ToolKind,
  entries: Bench['entries'],
  ownerIfGranted: (agent: string) => string | undefined,
): ToolPolicy {
  const all = entries.map(({ entry }) => entry)
  const isAsk = kind === 'ask'
  const question: Reason = {
    kind: 'tool',
    name,
    approval: 'before_call',
    text: 'Only a person can answer this.',
  }
  const bench: Bench = {
    name,
    entries,
    decisions: decisionsOf(all, isAsk ? ASK_DECISIONS : CALL_DECISIONS),
    selfApproval: all.every((entry) => entry.self_approval ?? isAsk),
    passkey: all.some((entry) => entry.require === 'passkey'),
    question: isAsk ? question : undefined,
  }
  const hasLimits = entries.some(({ limits }) => limits.length > 0)
  return {
    name,
    kind,
    entry: all.reduce(withCautionsOf),
    checkInput(args: JsonObject): string | undefined {
      for (const { checkInput } of entries) {
        const flaw = checkInput?.(args)
        if (flaw) return flaw
      }
      return undefined
    },
    probeLimits(call: Call): LimitProbe[] {
      if (!hasLimits) return []
      const scope = scopeOf(name, call)
      return entries.flatMap(({ key, limits }) => limits.map((limit) => probeLimit(key, limit, scope)))
    },
    judge: (call: Call, facts: Facts): Verdict => judge(bench, ownerIfGranted(call.agent), call, facts),
  }
}

/** What every entry that has a list allows. */
function decisionsOf(entries: ToolEntry[], usual: readonly DecisionType[]): readonly DecisionType[] {
  const lists = entries.flatMap(({ decisions }) => (decisions ? [decisions] : []))
  if (lists.length === 0) return usual
  const common = lists.reduce((kept, list) => kept.filter((type) => list.includes(type)))
  return common.length > 0 ? common : ['reject']
}

/** The strictest pattern describes the tool, but no other pattern's caution is lost. */
function withCautionsOf(entry: ToolEntry, other: ToolEntry): ToolEntry {
  return {
    ...entry,
    untrusted: entry.untrusted || other.untrusted,
    idempotent: entry.idempotent && other.idempotent,
    redact: [...new Set([...entry.redact, ...other.redact])],
    risks: [...new Set([...entry.risks, ...other.risks])],
    second_review: Math.max(entry.second_review ?? 0, other.second_review ?? 0) || undefined,
  }
}
