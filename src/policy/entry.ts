import { approversOf } from '../config/entries.ts'
import { compileInputCheck, type InputCheck } from '../config/input.ts'
import type { Path, Problem } from '../config/problems.ts'
import type { Approver, Gate, Limit, Rule, ToolEntry } from '../config/tool-schema.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Reason } from '../contract/verdict.ts'
import type { EscalationStep } from '../core/verdict.ts'
import { analyse } from './analysis.ts'
import { compileExpression, type Expression, LINEAR_MATCHES } from './cel.ts'

export const DEFAULT_EXPIRY = 15 * 60_000

/** What a tool entry, a rule or a limit says when it applies, worked out once. */
export interface Voice {
  reason: Reason
  source: string
  /** Empty means the agent's owner. */
  approvers: Approver[]
  escalate: EscalationStep[] | undefined
  /** Equal for voices that ask the same people, whose demand is listed once. */
  asks: string
  expires_in: number
  passkey: boolean
}

export interface CompiledLimit {
  key: string
  limit: Limit
  sum: Expression['run'] | undefined
  by: Expression['run'] | undefined
  exceeded: Voice
  failed: Voice
}

export interface CompiledEntry {
  /** The entry's key under `tools`: a name or a pattern. */
  key: string
  entry: ToolEntry
  own: Voice
  rules: { when: Expression['run']; matched: Voice; failed: Voice }[]
  limits: CompiledLimit[]
  checkInput: InputCheck | undefined
}

type Wanted = 'boolean' | 'number' | 'anything'

/** Adds to `problems` whatever cannot work; the result is usable only if it added none. */
export function compileEntry(key: string, entry: ToolEntry, problems: Problem[]): CompiledEntry {
  const attempt = <T>(path: Path, work: () => T): T | undefined => {
    try {
      return work()
    } catch (error) {
      problems.push({ path: ['tools', key, ...path], text: explain(error) })
      return undefined
    }
  }
  const compile = (path: Path, text: string | undefined, wanted: Wanted): Expression['run'] | undefined =>
    text === undefined ? undefined : attempt(path, () => compileChecked(text, entry.input, wanted))
  const voice = (gate: Gate, source: string, reason: Reason): Voice => {
    const approvers = approversOf(gate.approvers ? gate : entry)
    const escalate = gate.escalate ?? entry.escalate
    return {
      reason,
      source,
      approvers,
      escalate,
      asks: JSON.stringify([approvers, escalate]),
      expires_in: gate.expires_in ?? entry.expires_in ?? DEFAULT_EXPIRY,
      passkey: gate.require === 'passkey',
    }
  }

  const rules = entry.rules.map((rule, index) => {
    const { name, approval } = rule
    const applies = `The rule "${name}" applies to this call.`
    // A match takes the place of the tool's own voice, whose reason still holds at the same approval.
    const text = rule.reason ?? (approval === entry.approval ? `${applies} ${entry.reason}` : applies)
    return {
      when: compile(['rules', index, 'when'], rule.when, 'boolean') as Expression['run'],
      matched: voice(rule, `rule:${name}`, { kind: 'rule', name, approval, text }),
      failed: voice(rule, `rule:${name}`, { kind: 'rule_error', name, approval, text: ruleFailure(rule) }),
    }
  })
  const limits = entry.limits.map((limit, index) => {
    const { name, then: approval } = limit
    const says = (text: string): Voice =>
      voice(limit, `limit:${name}`, { kind: 'limit', name, approval, text })
    return {
      // Several patterns can cover one tool, each with a limit of the same name.
      key: key.includes('*') ? `${key}:${name}` : name,
      limit,
      sum: compile(['limits', index, 'sum'], limit.sum, 'number'),
      by: compile(['limits', index, 'by'], limit.by, 'anything'),
      exceeded: says(limit.reason ?? limitExcess(limit)),
      failed: says(`The limit "${name}" could not be worked out for this call, so it counts as exceeded.`),
    }
  })
  const { input } = entry
  return {
    key,
    entry,
    own: voice(entry, 'tool', { kind: 'tool', name: key, approval: entry.approval, text: entry.reason }),
    // Sorted, so that not even the order of the reasons depends on the file's.
    rules: rules.sort((a, b) => (a.matched.source < b.matched.source ? -1 : 1)),
    limits,
    checkInput: input && attempt(['input'], () => compileInputCheck(input, { strict: true })),
  }
}

function compileChecked(text: string, input: JsonObject | undefined, wanted: Wanted): Expression['run'] {
  const expression = compileExpression(text)
  const { errors, results } = analyse(expression, text, input)
  if (errors.length > 0) throw new Error([...new Set(errors)].join(' '))
  if (wanted === 'anything') return expression.run
  const [celTypes, jsTypes] =
    wanted === 'boolean'
      ? [['bool'], ['boolean']]
      : [
          ['double', 'int'],
          ['number', 'bigint'],
        ]
  const fits =
    [...celTypes, 'dyn'].includes(expression.type) &&
    results?.some((one) => jsTypes.includes(typeof one)) !== false
  if (fits) return expression.run
  throw new Error(
    wanted === 'boolean'
      ? 'This is never true or false. Write a condition, such as args.amount > 500.'
      : 'This is never a number. Name one, such as args.amount, or convert text with double().',
  )
}

function explain(error: unknown): string {
  const { message, summary, code, name, range } = error as Error & {
    summary?: string
    code?: string
    range?: { start: number }
  }
  const cause = (summary ?? message).replaceAll(LINEAR_MATCHES, 'matches').replace(/^strict mode: /, '')
  if (name === 'ParseError') {
    return `Does not parse as CEL at character ${(range?.start ?? 0) + 1}: ${cause}. Write it like args.amount > 500 && args.currency == "EUR".`
  }
  if (code === 'unknown_variable')
    return `${cause}. Use args.NAME, tool, agent, run or now, and put text in quotes.`
  return /[.?…]$/.test(cause) ? cause : `${cause}.`
}

function ruleFailure({ name, approval }: Rule): string {
  const effect = approval === 'none' ? 'it does not let the call through' : 'it counts as a match'
  return `The rule "${name}" could not be worked out for these arguments, so ${effect}.`
}

function limitExcess({ name, max, per, sum, by }: Limit): string {
  const plain = (expression: string): string => expression.replace(/^args\.([\w.]+)$/, '$1')
  const measure =
    sum === undefined ? `${max} ${max === 1 ? 'call' : 'calls'}` : `a total ${plain(sum)} of ${max}`
  const each = by === undefined ? '' : ` for each ${plain(by)}`
  return `This call goes over the limit "${name}": ${measure}${each} within ${describeDuration(per)}.`
}

export function describeDuration(length: number): string {
  const units = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 }
  const [unit, size] = Object.entries(units).find(([, size]) => length % size === 0) as [string, number]
  return `${length / size} ${unit}${length === size ? '' : 's'}`
}
