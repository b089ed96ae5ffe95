import { redactContent } from '../../audit/redact.ts'
import type { Status } from '../../contract/actions.ts'
import type { Action } from '../../core/action.ts'
import { GATEWAY } from '../../core/people.ts'
import { voters } from '../../core/quorum.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { inspect } from '../../gateway/inbox/flags.ts'
import { directoryNow } from '../../gateway/inbox/seats.ts'
import { summaryOf } from '../../gateway/view.ts'
import { escalationEntries } from '../../store/notify/log.ts'
import { routesOf } from '../../store/notify/routes.ts'
import type { Notice, NoticeKind } from '../../store/notify/tables.ts'
import { cardOf, type Findings, type Visible } from './card.ts'
import { type Message, oneLine } from './message.ts'

const LINE = 300
const MOST_REASONS = 3
const MOST_FLAGS = 5

const ASKING: Partial<Record<NoticeKind, string>> = { escalated: 'Escalated', reminder: 'Expires soon' }
const ENDINGS: Record<Status, string> = {
  pending_approval: 'Expired',
  approved: 'Approved',
  executing: 'Approved and under way',
  executed: 'Done',
  failed: 'The call failed',
  outcome_unknown: 'Outcome unknown',
  rejected: 'Rejected',
  answered: 'Answered',
  expired: 'Expired',
  cancelled: 'Cancelled',
  denied: 'Denied',
}
const DECIDED = { approve: 'approved', edit: 'edited', reject: 'rejected', respond: 'answered' } as const

export function isWaiting({ status, expires_at }: Action, now: number): boolean {
  return status === 'pending_approval' && now < expires_at
}

/** The summary is filled from redacted arguments: a filter such as `|cents` would disguise an echo. */
export function visibleOf(gateway: Gateway, action: Action): Visible {
  const visible = redactContent({ arguments: action.arguments, context: action.context }, action) as Omit<
    Visible,
    'summary'
  >
  return {
    ...visible,
    summary: oneLine(summaryOf(gateway, { ...action, arguments: visible.arguments }), LINE),
  }
}

export function titleOf(action: Action, kind: NoticeKind, now: number): string {
  if (isWaiting(action, now))
    return ASKING[kind] ?? (action.kind === 'ask' ? 'Answer needed' : 'Approval needed')
  return action.drill && action.decisions.length > 0 ? 'This was a drill' : ENDINGS[action.status]
}

/** An action as it stands now. `about` says why it is sent. */
export async function actionMessage(
  gateway: Gateway,
  action: Action,
  about: Pick<Notice, 'id' | 'kind' | 'seq'>,
): Promise<Message & Required<Pick<Message, 'card'>>> {
  const now = gateway.store.now()
  const waiting = isWaiting(action, now)
  const findings = waiting ? await inspect(gateway, action) : undefined
  const visible = visibleOf(gateway, action)
  const { agent, tool, requester } = action
  const behalf = requester
    ? ` for ${requester.name}${requester.verified ? '' : ' (as the agent claims)'}`
    : ''
  const lines = [
    `${agent} ${waiting ? 'asks' : 'asked'} to use ${tool}${behalf}.`,
    ...(waiting ? await waitingLines(gateway, action, about) : endingLines(action)),
  ]
  const safe = (texts: string[]): string[] =>
    (redactContent({ texts }, action).texts as string[]).map((text) => oneLine(text, LINE))
  const path = `/actions/${action.id}`
  return {
    id: about.id,
    title: titleOf(action, about.kind, now),
    summary: visible.summary,
    warnings: findings ? safe(warningsOf(action, findings)) : [],
    lines: safe(lines),
    path,
    url: gateway.loaded.publicUrl + path,
    label: waiting ? 'Review in the inbox' : 'Open in the inbox',
    expires_at: waiting ? action.expires_at : undefined,
    card: cardOf(action, visible, findings),
  }
}

function warningsOf(action: Action, { flags, sources }: Findings): string[] {
  const warnings = flags.slice(0, MOST_FLAGS).map(({ text }) => text)
  if (flags.length > MOST_FLAGS) warnings.push(`${flags.length - MOST_FLAGS} more flags are in the inbox.`)
  if (action.untrusted || sources.length > 0) {
    warnings.push(
      'The agent read untrusted content before it asked, and may be following instructions from it.',
    )
  }
  return warnings
}

async function waitingLines(
  gateway: Gateway,
  action: Action,
  { seq }: Pick<Notice, 'seq'>,
): Promise<string[]> {
  const { db } = gateway.store
  const reasons = action.verdict.reasons.filter(({ approval }) => approval === 'before_call')
  const lines = reasons.slice(0, MOST_REASONS).map(({ text }) => `Why it waits: ${text}`)
  const voted = voters(action, directoryNow(gateway)).map(({ name }) => name)
  if (voted.length > 0) lines.push(`Approved so far by ${voted.join(', ')}.`)
  const assigned = (await routesOf(db, [action.id])).get(action.id)?.assigned ?? []
  const names = assigned.map(({ person, standing_in_for }) =>
    standing_in_for ? `${person} for ${standing_in_for}` : person,
  )
  if (names.length > 0) lines.push(`Assigned to ${names.join(', ')}.`)
  const escalation =
    seq === null ? undefined : (await escalationEntries(db, action.id)).find((entry) => entry.seq === seq)
  if (escalation?.actor === GATEWAY) lines.push('Nobody has decided it yet, so more people now may.')
  else if (escalation)
    lines.push(`${escalation.actor} passed it up: ${JSON.parse(escalation.content ?? '{}').message ?? ''}`)
  return lines
}

function endingLines({ decisions, drill, status, ending }: Action): string[] {
  const lines = decisions
    .slice(-5)
    .map(({ type, by, message }) => `${by} ${DECIDED[type]} it${message ? `: ${message}` : '.'}`)
  if (drill && decisions[0]) {
    const verdict = drill.caught ? 'caught' : 'missed'
    return [...lines, `It was a test, and it was ${verdict}. Nothing was sent.`, drill.giveaway]
  }
  if (ending) lines.push(ending)
  if (status === 'outcome_unknown') {
    lines.push(
      'The call was sent and may have taken effect. It will not be sent again. Check, then settle it in the inbox.',
    )
  }
  return lines
}
