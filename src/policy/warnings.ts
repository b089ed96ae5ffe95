import { approversOf, gatesOf, isPattern, kindsOf, matcherOf, reachesServer } from '../config/entries.ts'
import { type Path, type Problem, stringsIn, suggest } from '../config/problems.ts'
import type { Config } from '../config/schema.ts'
import { secretsNamedIn } from '../config/secrets.ts'
import type { ToolEntry } from '../config/tool-schema.ts'
import { PLACEHOLDER } from '../core/template.ts'
import { isStricter } from '../core/verdict.ts'
import { analyse } from './analysis.ts'
import { compileExpression } from './cel.ts'
import { DEFAULT_EXPIRY } from './entry.ts'
import { listedFields } from './fields.ts'
import type { Policy } from './types.ts'

/** What loads but is probably not what its author wants. */
export function warningsOf(config: Config, policy: Policy, now: number): Problem[] {
  const today = new Date(now).toISOString().slice(0, 10)
  const perTool = Object.entries(config.tools).flatMap(([name, entry]) => [
    ...ungated(name, entry),
    ...doubtfulRules(name, entry),
    ...doubtfulGates(name, entry, today),
    ...overruled(config, name, entry),
    ...emptyPlaceholders(name, entry),
  ])
  return [...perTool, ...strandedSecrets(config), ...idleGrants(config, policy)]
}

function* ungated(name: string, { risks, approval, ask }: ToolEntry): Generator<Problem> {
  if (risks.length === 0 || ask || isStricter(approval, 'after_call')) return
  yield {
    path: ['tools', name, 'approval'],
    text: `A tool with risks (${risks.join(', ')}) runs without a yes. Make it before_call, and let routine calls through with a rule and a limit.`,
  }
}

function* doubtfulRules(name: string, entry: ToolEntry): Generator<Problem> {
  // A server's schema and the proxy's own checks type the fields that the file does not.
  const isTypedElsewhere = (field: string): boolean =>
    entry.proxy
      ? field === 'args.url' || field === 'args.method'
      : kindsOf(entry).length === 0 && !entry.input
  const hasBackstop = entry.limits.some(({ then }) => then !== 'after_call')
  for (const [index, rule] of entry.rules.entries()) {
    const path = ['tools', name, 'rules', index]
    const { untyped, fields } = analyse(compileExpression(rule.when), rule.when, entry.input)
    for (const field of untyped) {
      if (isTypedElsewhere(field)) continue
      const text = `${field} has no type, and a value of another type can slip past a comparison: "750" == 750 is false. Give it one in input.`
      yield { path: [...path, 'when'], text }
    }
    if (!isStricter(entry.approval, 'after_call') || isStricter(rule.approval, 'after_call')) continue
    if (!hasBackstop) {
      const text = `"${rule.name}" lets calls through with no limit behind it, so many small calls can do what one large call may not. Add a limit.`
      yield { path, text }
    }
    if (fields.has('run.requester') && !fields.has('run.requester_verified')) {
      const text = 'An agent can claim any requester. Add "&& run.requester_verified".'
      yield { path: [...path, 'when'], text }
    }
  }
}

function* doubtfulGates(name: string, entry: ToolEntry, today: string): Generator<Problem> {
  const levels = [
    undefined,
    ...entry.rules.map((rule) => rule.approval),
    ...entry.limits.map(({ then }) => then),
  ]
  for (const [index, [path, gate]] of gatesOf(name, entry).entries()) {
    if (gate.review_by && gate.review_by < today) {
      const text = `The review was due on ${gate.review_by}. Have ${gate.owner ?? entry.owner ?? 'its owner'} look at it, and set a new date.`
      yield { path: [...path, 'review_by'], text }
    }
    const level = levels[index]
    if (level && level !== 'before_call' && (approversOf(gate).length > 0 || gate.require || gate.escalate)) {
      yield {
        path,
        text: `With ${level}, nobody is asked first. Use before_call, or remove approvers, escalate and require.`,
      }
    }
    const expiry = gate.expires_in ?? entry.expires_in ?? DEFAULT_EXPIRY
    for (const [step, { after }] of (gate.escalate ?? []).entries()) {
      // A tool's steps also serve its rules and limits, which may wait longer.
      const waits = gate === entry ? [...entry.rules, ...entry.limits].map((one) => one.expires_in ?? 0) : []
      if (after < Math.max(expiry, ...waits)) continue
      yield {
        path: [...path, 'escalate', step, 'after'],
        text: 'The call expires before this step. Raise expires_in.',
      }
    }
  }
}

function* overruled(config: Config, name: string, entry: ToolEntry): Generator<Problem> {
  if (!isPattern(name)) return
  const stricter = Object.entries(config.tools).find(
    ([key, other]) =>
      isPattern(key) &&
      other.caller === entry.caller &&
      other.rules.length === 0 &&
      isStricter(other.approval, entry.approval) &&
      matcherOf(key)(name),
  )
  if (!stricter) return
  const text = `"${stricter[0]}" matches the same tools, and the strictest pattern wins: they are ${stricter[1].approval}. Use exact names for exceptions.`
  yield { path: ['tools', name, 'approval'], text }
}

function* strandedSecrets({ tools, servers, secrets }: Config): Generator<Problem> {
  const senders = [
    ...Object.entries(tools).map(([name, { http }]) => ({ path: ['tools', name, 'http'], ...http })),
    ...Object.entries(servers).map(([name, server]) => ({
      path: ['servers', name],
      auth: undefined,
      ...server,
    })),
  ]
  for (const { path: parent, url, headers, auth } of senders) {
    if (url === undefined) continue
    const { origin } = new URL(url)
    for (const [path, text] of stringsIn({ headers, auth }, parent)) {
      for (const secret of secretsNamedIn(text)) {
        if (secrets[secret]?.origins.includes(origin)) continue
        yield { path, text: `No call can be made. Add ${origin} to the origins of the secret "${secret}".` }
      }
    }
  }
}

/** A misspelt `redact` would leave the value in the log, and a misspelt placeholder a hole in the card. */
function* emptyPlaceholders(name: string, entry: ToolEntry): Generator<Problem> {
  const listed = entry.input && listedFields(entry.input)
  const { summary, if_approved, if_denied, redact, watch } = entry
  const named: [Path, string][] = [...stringsIn({ redact, watch }, ['tools', name])]
  for (const [path, text] of stringsIn({ summary, if_approved, if_denied }, ['tools', name])) {
    for (const [, field, filter] of text.matchAll(PLACEHOLDER)) {
      named.push([path, field as string])
      if (filter && filter !== 'cents')
        yield { path, text: `Unknown filter "${filter}". The only one is cents.` }
    }
  }
  for (const [path, field] of named) {
    const [root = ''] = field.split('.')
    if (listed && !listed.includes(root))
      yield { path, text: `The tool's input has no field "${root}". ${suggest(root, listed)}` }
  }
}

function* idleGrants(config: Config, policy: Policy): Generator<Problem> {
  const names = Object.keys(config.tools)
  const hasCallerPattern = names.some((name) => isPattern(name) && config.tools[name]?.caller)
  for (const [agent, { tools }] of Object.entries(config.agents)) {
    for (const [index, grant] of tools.entries()) {
      const isUsed = isPattern(grant)
        ? hasCallerPattern || reachesServer(config, grant) || names.some(matcherOf(grant))
        : policy.tool(grant) !== undefined
      if (isUsed) continue
      yield {
        path: ['agents', agent, 'tools', index],
        text: `No tool matches "${grant}". ${suggest(grant, names)}`,
      }
    }
  }
}
