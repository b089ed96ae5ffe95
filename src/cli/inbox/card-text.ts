import { parse, stringify } from 'lossless-json'
import type { ActionView } from '../../contract/actions.ts'
import type { Card, Flag, OpenSeat } from '../../contract/inbox/card.ts'
import { LONGEST_OPEN, passagesOf } from '../../contract/inbox/passages.ts'
import type { Json } from '../../contract/json.ts'
import type { Outgoing } from '../../contract/tools.ts'
import { describeSeats } from '../../core/quorum.ts'
import type { Answer } from './remote.ts'
import { block, line, span, styled } from './text.ts'

type Lines = (string | false | null | undefined)[]

function joined(lines: Lines): string {
  return lines.filter((each) => typeof each === 'string').join('\n')
}

function field(label: string, text: string | null | undefined): string | undefined {
  return text ? `${label.padEnd(12)} ${line(text)}` : undefined
}

export function section(title: string, lines: Lines): string | undefined {
  const body = joined(lines)
  return body ? `\n${styled('bold', title)}\n${body}` : undefined
}

/** One value a line, with its type plain to see: strings are quoted, or stand behind a bar. */
export function valueLines(value: Json, notes: ReadonlyMap<string, string> = new Map()): string[] {
  const lines: string[] = []
  const add = (parent: object, prefix: string, indent: string): void => {
    for (const [key, inner] of Object.entries(parent) as [string, Json][]) {
      const note = notes.get(prefix + key)
      const name = `${indent}${/^[\w-]+$/.test(key) ? key : `"${line(key).replaceAll('"', '\\"')}"`}:`
      const suffix = note ? styled('yellow', `  ← ${line(note)}`) : ''
      if (typeof inner === 'object' && inner !== null && Object.keys(inner).length > 0) {
        lines.push(Array.isArray(inner) ? `${name} (list)` : name)
        add(inner, `${prefix}${key}.`, `${indent}  `)
      } else if (typeof inner !== 'string') lines.push(`${name} ${JSON.stringify(inner)}${suffix}`)
      else if (/["\n]/.test(inner)) lines.push(name + suffix, block(inner, `${indent}  `))
      else lines.push(`${name} "${line(inner)}"${suffix}`)
    }
  }
  add(value as object, '', '  ')
  return lines.length > 0 ? lines : ['  (none)']
}

export function outgoingLines(outgoing: Outgoing | null): Lines {
  if (!outgoing) return []
  if (outgoing.kind === 'mcp') return [`  ${line(outgoing.tool)} on the MCP server ${line(outgoing.server)}`]
  if (outgoing.kind === 'process') {
    return [
      `  ${line(JSON.stringify(outgoing.command))}`,
      `  in ${line(outgoing.cwd)}`,
      ...Object.entries(outgoing.env).map(([name, value]) => `  with ${line(`${name}=${value}`)}`),
    ]
  }
  return [
    `  ${line(`${outgoing.method} ${outgoing.url}`)}`,
    ...Object.entries(outgoing.headers).map(([name, value]) => `  ${line(`${name}: ${value}`)}`),
    outgoing.body !== null && block(outgoing.body),
  ]
}

export function flagLines(flags: readonly Flag[]): string[] {
  return flags.map(({ id, text }) => styled('yellow', `  ! ${line(text)} [${id}]`))
}

export function seatsText(seats: readonly OpenSeat[]): string {
  return seats
    .map(({ seat, candidates }) =>
      'role' in seat ? `${describeSeats([seat])} (${candidates.join(', ')})` : describeSeats([seat]),
    )
    .join(' and ')
}

/** Read again from the answer's text, so that long numbers keep their digits. */
function resultText(json: string): string {
  type Holder = { receipt?: { result: unknown }; action?: Holder }
  const answer = parse(json, null, { onDuplicateKey: ({ newValue }) => newValue }) as Holder
  return stringify((answer.action ?? answer).receipt?.result, null, 2) ?? ''
}

function outcomeLines(action: ActionView, json: string): Lines {
  const { receipt, drill } = action
  return [
    field('Outcome', action.message),
    receipt && field('Receipt', `${receipt.receipt_id} at ${receipt.executed_at}`),
    receipt && receipt.result !== null && block(resultText(json)),
    drill && field('Drill', `A test, which you ${drill.caught ? 'caught' : 'missed'}. ${drill.giveaway}`),
  ]
}

function untrustedLines({ untrusted, marks }: Card): Lines {
  return untrusted.flatMap(({ source, text }, index) => {
    if (text.length <= LONGEST_OPEN) return [`  ${line(source)}`, block(text)]
    const passages = passagesOf(
      text,
      marks.filter((mark) => mark.source === index),
    )
    return [
      `  ${line(source)} (${text.length} characters; --json has them all)`,
      ...(passages.length > 0
        ? passages.map((passage) => block(passage.text))
        : [block(`${text.slice(0, LONGEST_OPEN).toWellFormed()}…`)]),
    ]
  })
}

export function actionText({ body: action, json }: Answer<ActionView>): string {
  return joined([`${action.action_id} is ${action.status}.`, ...outcomeLines(action, json)])
}

export function cardText({ body: card, json }: Answer<Card>): string {
  const { action } = card
  const waiting = action.status === 'pending_approval'
  const timeLeft = span(Date.parse(action.expires_at) - Date.parse(card.now))
  const notes = new Map(
    card.marks.map(({ path, source }) => [path, `from untrusted content: ${card.untrusted[source]?.source}`]),
  )
  const { requester } = action
  const quoted = ({ source, text }: { source: string; text: string }): string =>
    `  ${line(source)}\n${block(text)}`
  // The call and its flags come last, where the eye is when the question is asked.
  return joined([
    styled('bold', line(action.summary)),
    field('Action', action.action_id),
    field('Status', waiting ? `waiting, expires in ${timeLeft}` : action.status),
    field('Agent', action.run_id ? `${action.agent}, run ${action.run_id}` : action.agent),
    requester &&
      field('For', `${requester.name} (${requester.verified ? 'verified' : 'claimed by the agent'})`),
    field('Undoes', card.undoes),
    field('Risks', card.risks.join(', ')),
    ...action.reasons.map(({ text }) => field('Why', text)),
    waiting && field('If approved', card.if_approved),
    waiting && field('If rejected', card.if_rejected),
    field('Still needs', seatsText(card.open_seats)),
    ...card.held_by.map(({ kind, by, reason }) => field('Held', `${kind}, by ${by}. ${reason ?? ''}`.trim())),
    ...action.decisions.map(({ type, by, at, message }) =>
      field('Decision', `${type} by ${by} at ${at}${message ? `: ${message}` : ''}`),
    ),
    card.review &&
      field('Review', `${card.review.outcome} by ${card.review.by} ${card.review.message ?? ''}`.trim()),
    section("The agent's goal (its own claim)", [card.goal !== null && block(card.goal)]),
    section("The user's request", [card.user_request !== null && block(card.user_request)]),
    section('Evidence', card.evidence.filter(({ untrusted }) => !untrusted).map(quoted)),
    section('Untrusted content', [
      card.tainted && '  The agent read text that an outsider may have written.',
      card.untrusted_incomplete && '  Not all of it was searched, so a value may lack its mark.',
      ...untrustedLines(card),
    ]),
    section(
      'As the agent proposed it',
      action.original_arguments ? valueLines(action.original_arguments) : [],
    ),
    section('Goes out as', outgoingLines(card.outgoing)),
    section(
      `Arguments of ${line(action.tool)}`,
      action.erased ? ['  (erased)'] : valueLines(action.arguments, notes),
    ),
    section('Flags', [
      ...flagLines(card.flags),
      card.history_behind && '  The latest calls were not compared yet, so a flag may be missing.',
    ]),
    '',
    ...(waiting
      ? [field('Digest', action.digest), field('Note', card.you.why_not)]
      : outcomeLines(action, json)),
    card.undo && field('Undo', `${card.undo.summary}: yesonce undo ${action.action_id}`),
    field('Undone by', card.undone_by),
  ])
}

/** The options that say yes to just what was shown. The `=` keeps a digest that starts with `-` a value. */
export function consentOptions(digest: string, flags: readonly Flag[]): string {
  return `--digest=${digest}${flags.length > 0 ? ` --acknowledge=${flags.map(({ id }) => id).join(',')}` : ''}`
}
