import type { Action } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import type { Person } from '../../core/people.ts'
import { mayDecide, voters } from '../../core/quorum.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { directoryNow } from '../../gateway/inbox/seats.ts'
import { createSignInLink } from '../../identity/links.ts'
import { storedAction } from '../../store/actions.ts'
import { type ActionHeader, actionHeaders } from '../../store/notify/log.ts'
import type { Notice, NoticeKind } from '../../store/notify/tables.ts'
import type { PlainNotice } from '../outbox/plain.ts'
import { actionMessage, isWaiting, titleOf, visibleOf } from './action.ts'
import { cut, type Message } from './message.ts'

const MOST_LISTED = 10
const SIGN_IN_WAIT = 15 * 60_000
const ASKS: readonly NoticeKind[] = ['request', 'escalated', 'reminder']

interface Matter {
  notice: Notice
  action: Action
}

export interface Composed {
  message: Message
  /** Set if the message asks about one action: the notice that it stands for, and the action as shown. */
  asking?: Matter | undefined
}

/** Notices that ask about the same action are one matter. */
export function matterOf({ kind, action_id, id }: Notice): string {
  return ASKS.includes(kind) ? (action_id as string) : id
}

/** One message for these notices to one recipient, or none if they are no longer news. */
export async function compose(
  gateway: Gateway,
  notices: Notice[],
  to: Person | undefined,
): Promise<Composed | undefined> {
  const first = notices[0] as Notice
  if (first.kind === 'plain') return { message: plainMessage(gateway, first) }
  if (first.kind === 'sign_in') return signInMessage(gateway, first)

  const headers = await actionHeaders(
    gateway.store.db,
    notices.map(({ action_id }) => action_id as string),
  )
  const matters = new Map<string, Notice>()
  for (const notice of notices) {
    if (!isStillSo(notice, headers.get(notice.action_id as string) as ActionHeader, gateway.store.now()))
      continue
    // An escalation may carry a note, so it stands for the others.
    if (!matters.has(matterOf(notice)) || notice.kind === 'escalated') matters.set(matterOf(notice), notice)
  }
  const { listed, unread } = await firstOfConcern(gateway, [...matters.values()], to)
  const [only, second] = listed
  if (!only) return undefined
  if (second) return { message: digestMessage(gateway, listed, unread) }
  const { notice, action } = only
  const { card, ...message } = await actionMessage(gateway, action, notice)
  if (!ASKS.includes(notice.kind)) return { message }
  return message.expires_at === undefined
    ? undefined
    : { message: { ...message, card }, asking: { notice, action } }
}

function isStillSo({ kind }: Notice, { status, due_at }: ActionHeader, now: number): boolean {
  if (ASKS.includes(kind)) return status === 'pending_approval' && now < (due_at as number)
  return kind !== 'outcome_unknown' || status === 'outcome_unknown'
}

/** A room, which is no person, reads whatever its channel covers. */
export function mayRead(to: Person | undefined, action: Action): boolean {
  return !to || canSee({ kind: 'person', name: to.name, roles: to.roles, via: 'session' }, action)
}

/** Roles and votes may have changed since the notice was queued. */
function concerns(gateway: Gateway, { kind }: Notice, action: Action, to: Person | undefined): boolean {
  if (ASKS.includes(kind) && !isWaiting(action, gateway.store.now())) return false
  if (!mayRead(to, action)) return false
  if (!to || (kind !== 'request' && kind !== 'reminder')) return true
  return mayDecide(action, to) && !voters(action, directoryNow(gateway)).some(({ name }) => name === to.name)
}

function urgencyOf({ kind }: Notice): number {
  if (kind === 'outcome_unknown') return 0
  return ASKS.includes(kind) ? 1 : 2
}

/** As many as a digest lists, the most urgent first. The rest are only counted, since an action can be large. */
async function firstOfConcern(
  gateway: Gateway,
  notices: Notice[],
  to: Person | undefined,
): Promise<{ listed: Matter[]; unread: Notice[] }> {
  const unread = notices.toSorted((a, b) => urgencyOf(a) - urgencyOf(b))
  const listed: Matter[] = []
  while (unread.length > 0 && listed.length < MOST_LISTED) {
    const notice = unread.shift() as Notice
    const action = await storedAction(gateway.store.db, notice.action_id as string)
    if (concerns(gateway, notice, action, to)) listed.push({ notice, action })
  }
  return { listed, unread }
}

function digestMessage(gateway: Gateway, listed: Matter[], unread: Notice[]): Message {
  const notices = [...listed.map(({ notice }) => notice), ...unread]
  const lines = listed.map(({ notice, action }) =>
    cut(`${titleOf(action, notice.kind, gateway.store.now())}: ${visibleOf(gateway, action).summary}`, 200),
  )
  if (unread.length > 0) lines.push(`And ${unread.length} more.`)
  const countOf = (urgency: number): number => notices.filter((one) => urgencyOf(one) === urgency).length
  const counts = { waiting: countOf(1), 'with an unknown outcome': countOf(0), ended: countOf(2) }
  return {
    id: (notices[0] as Notice).id,
    title: `${notices.length} requests`,
    summary: Object.entries(counts)
      .flatMap(([words, count]) => (count > 0 ? `${count} ${words}` : []))
      .join(', '),
    warnings: [],
    lines,
    path: '/',
    url: `${gateway.loaded.publicUrl}/`,
    label: 'Open the inbox',
  }
}

function plainMessage({ loaded }: Gateway, { id, doc }: Notice): Message {
  const { title, text, path, attachment }: PlainNotice = JSON.parse(doc as string)
  const [summary = '', ...lines] = text.split('\n').filter(Boolean)
  const link = { path, url: loaded.publicUrl + path, label: 'Open in the inbox' }
  return { id, title: cut(title, 150), summary: cut(summary, 600), warnings: [], lines, attachment, ...link }
}

async function signInMessage(
  gateway: Gateway,
  { id, recipient, created_at }: Notice,
): Promise<Composed | undefined> {
  const now = gateway.store.now()
  if (now - created_at > SIGN_IN_WAIT) return undefined
  const message = {
    // Each attempt has a link of its own, which must not be dropped as a duplicate.
    id: `${id.replace(/\W/g, '_')}_${now}`,
    title: 'Sign in to yesonce',
    summary: 'This link works once',
    warnings: [],
    lines: [`It signs you in as ${recipient}. If you did not ask for it, you need do nothing.`],
    path: '/',
    url: await createSignInLink(gateway, recipient, 'email'),
    label: 'Sign in',
  }
  return { message }
}
