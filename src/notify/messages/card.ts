import type { Context } from '../../contract/actions.ts'
import { revealed } from '../../contract/inbox/reveal.ts'
import type { Json, JsonObject } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import { hashOf } from '../../core/hash.ts'
import type { inspect } from '../../gateway/inbox/flags.ts'
import { type ChatCard, cut, isCut } from './message.ts'

/** Slack takes 3,000 characters in a section, and refuses a message whose sections add up to about 12,000. */
const ARGUMENTS = 2900
const CONTEXT = 2000

export type Findings = Awaited<ReturnType<typeof inspect>>

/** An action's words, with redacted values already replaced. */
export interface Visible {
  summary: string
  arguments: JsonObject
  context: Context | undefined
}

/** Values are JSON, so that `"1"` differs from `1` and no value can start a line. */
function* argumentLines(value: Json, path: string): Generator<string> {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : []
  if (members.length === 0) yield `${path ? `${path}: ` : ''}${JSON.stringify(value)}`
  for (const [key, inner] of members) {
    const name = /^[A-Za-z_][\w-]*$/.test(key) ? key : JSON.stringify(key)
    yield* argumentLines(inner, Array.isArray(value) ? `${path}[${key}]` : `${path}${path && '.'}${name}`)
  }
}

function* contextLines({ user_request, goal, evidence = [] }: Context): Generator<string> {
  if (user_request) yield `The user's request: ${JSON.stringify(user_request)}`
  if (goal) yield `Its goal: ${JSON.stringify(goal)}`
  for (const { source, text, untrusted } of evidence) {
    yield `${untrusted ? 'Untrusted evidence' : 'Evidence'} from ${JSON.stringify(source)}: ${JSON.stringify(text)}`
  }
}

function within(lines: Iterable<string>, length: number): { text: string; whole: boolean } {
  let text = ''
  for (const line of lines) {
    text += `${text && '\n'}${revealed(line.slice(0, length + 1))}`
    if (line.length > length || text.length > length)
      return { text: cut(text.padEnd(length + 1), length), whole: false }
  }
  return { text, whole: true }
}

function obstacleTo(action: Action, whole: boolean, findings: Findings | undefined): string | undefined {
  if (findings?.flags.length) return 'It is flagged'
  if (action.redact?.length) return 'Some of its values are redacted here'
  if (!whole) return 'It is too long to show here whole'
  if (findings && (findings.isBehind || !findings.complete)) return 'It could not be checked in full'
  return undefined
}

/** `findings` are given while the action waits; without them the card has no buttons. */
export function cardOf(action: Action, visible: Visible, findings: Findings | undefined): ChatCard {
  const args = within(argumentLines(visible.arguments, ''), ARGUMENTS)
  const context = within(contextLines(visible.context ?? {}), CONTEXT)
  const details = [
    { label: 'Arguments', text: args.text },
    { label: 'What the agent says', text: context.text },
  ].filter(({ text }) => text)
  // A long value can push the summary's own words off the card. An answer runs nothing, and the question is below.
  const isSummaryWhole = action.kind === 'ask' || !isCut(visible.summary)
  const unseen = obstacleTo(action, args.whole && context.whole && isSummaryWhole, findings)
  const buttons = (findings ? action.verdict.decisions : []).filter(
    (type) =>
      type === 'reject' ||
      (!unseen && (type === 'respond' || (type === 'approve' && !action.verdict.passkey))),
  )
  const flags = findings?.flags ?? []
  const untrusted = (findings?.sources ?? []).map(({ source, action_id }) => ({ source, action_id }))
  return {
    action_id: action.id,
    digest: action.digest,
    details,
    buttons,
    obstacle: unseen ?? (action.verdict.passkey ? 'It needs a passkey' : undefined),
    shown: { summary: visible.summary, opened_at: null, flags, marks: [], untrusted, details },
    fingerprint: hashOf([visible.summary, details, flags.map(({ id }) => id), untrusted.length > 0]).slice(
      0,
      16,
    ),
  }
}
