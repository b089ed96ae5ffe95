import { timestamp } from '../../contract/fields.ts'
import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import { describeSeats } from '../../core/quorum.ts'
import { parseStrictJson } from '../../core/strict-json.ts'
import type { Verdict } from '../../core/verdict.ts'
import { describeDuration } from '../../policy/entry.ts'
import { loadPolicy } from '../../policy/load.ts'
import { rehearse } from '../../policy/rehearse.ts'
import type { ToolPolicy } from '../../policy/types.ts'
import { type ConfigOption, print } from '../common.ts'
import { line, table } from '../inbox/text.ts'

export interface ExplainOptions extends ConfigOption {
  agent?: string
  onBehalfOf?: string
  verified?: true
  runId?: string
  untrusted?: true
  now?: string
  spent?: string[]
  json?: true
}

const MEANING = {
  none: 'runs at once and is logged',
  after_call: 'runs at once and is reviewed afterwards',
  before_call: 'waits for a yes',
  deny: 'is refused',
}

export async function explain(name: string, args: string, options: ExplainOptions): Promise<void> {
  const { loaded, policy } = loadPolicy(options.config)
  if (options.now !== undefined && !timestamp.safeParse(options.now).success) {
    throw new Error('--now takes a time with its zone, such as 2027-07-01T09:00:00Z.')
  }
  const rehearsal = rehearse(loaded.config, policy, {
    tool: name,
    arguments: parseArguments(args, loaded.config.limits.nesting),
    agent: options.agent,
    on_behalf_of: options.onBehalfOf,
    verified: options.verified ?? false,
    run_id: options.runId,
    untrusted: options.untrusted ?? false,
    now: options.now,
    spent: Object.fromEntries((options.spent ?? []).map(parseSpent)),
  })
  if ('invalid' in rehearsal) throw new Error(`The call is invalid: ${line(rehearsal.invalid)}`)
  const { tool, agent, verdict, totals } = rehearsal
  if (options.json)
    return print(JSON.stringify({ tool: name, agent, ...verdict, limit_totals: totals }, null, 2))

  const reasons = verdict.reasons.map(({ kind, name, approval, text }) => [
    `${kind} ${name}`,
    approval,
    text.trim(),
  ])
  const sections = [
    `${verdict.approval}: this call to ${line(name)} by ${agent} ${MEANING[verdict.approval]}.`,
    table(['BECAUSE', 'APPROVAL', 'REASON'], reasons),
    demandsOf(verdict),
    rulesOf(tool, verdict),
    limitsOf(tool, totals),
  ]
  await print(sections.filter(Boolean).join('\n\n'))
}

function demandsOf({ demands, expires_in, passkey }: Verdict): string {
  if (demands.length === 0) return ''
  const needs = demands.map(({ source, seats }) => `Needs ${describeSeats(seats)} (${source}).`)
  if (passkey) needs.push('Each approval must be signed with a passkey.')
  return [...needs, `Expires after ${describeDuration(expires_in)}.`].join('\n')
}

function rulesOf({ entry }: ToolPolicy, { reasons }: Verdict): string {
  if (entry.rules.length === 0 || reasons[0]?.kind === 'grant') return ''
  const rows = entry.rules.map(({ name, approval, when }) => {
    const kind = reasons.find((reason) => reason.kind.startsWith('rule') && reason.name === name)?.kind
    const result = kind === undefined ? 'no match' : kind === 'rule' ? 'match' : 'error'
    return [name, result, approval, when.replace(/\s*\n\s*/g, ' ')]
  })
  return table(['RULE', 'RESULT', 'APPROVAL', 'WHEN'], rows)
}

function limitsOf({ entry }: ToolPolicy, totals: Record<string, number | null>): string {
  if (entry.limits.length === 0) return ''
  const rows = entry.limits.map(({ name, max, per, then }) => {
    const total = Object.entries(totals).find(([key]) => key === name || key.endsWith(`:${name}`))?.[1]
    return [name, String(total ?? 'error'), String(max), describeDuration(per), then]
  })
  return table(['LIMIT', 'TOTAL', 'MAX', 'PER', 'THEN'], rows)
}

function parseArguments(text: string, nesting: number): JsonObject {
  const help = `The arguments must be a JSON object in quotes, such as '{"amount": 20}'.`
  let value: unknown
  try {
    value = parseStrictJson(text, { nesting }).value
  } catch (error) {
    throw new Error(`${help} ${line((error as Error).message)}`)
  }
  if (!isJsonObject(value)) throw new Error(help)
  return value
}

function parseSpent(pair: string): [string, number] {
  const [, name, amount] = /^(.+)=(\d+(?:\.\d+)?)$/.exec(pair) ?? []
  if (name === undefined) throw new Error('--spent takes LIMIT=AMOUNT, such as daily=150.')
  return [name, Number(amount)]
}
