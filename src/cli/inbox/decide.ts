import type { ActionView, DecisionRequest } from '../../contract/actions.ts'
import type { Card, Flag, Preview } from '../../contract/inbox/card.ts'
import type { BulkResult } from '../../contract/inbox/list.ts'
import type { DecisionType } from '../../contract/verdict.ts'
import {
  actionText,
  cardText,
  consentOptions,
  flagLines,
  outgoingLines,
  seatsText,
  section,
} from './card-text.ts'
import type { Options } from './commands.ts'
import { changeLines, fromEditor, parseArguments, withSettings } from './edited.ts'
import { ask } from './prompt.ts'
import { type Answer, actionPath, connect, type Remote } from './remote.ts'
import { line } from './text.ts'

interface DecideOptions extends Options {
  digest?: string
  acknowledge?: string
  message?: string
  wait?: string
}

function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY
}

async function send(
  remote: Remote,
  id: string,
  request: DecisionRequest,
  options: DecideOptions,
): Promise<void> {
  const answer = await remote.post<ActionView>(actionPath(id, '/decisions'), request)
  // A vote that leaves seats open has no receipt to wait for, nor has a call that the agent makes itself.
  const { status, kind } = answer.body
  const isRunning = (status === 'approved' || status === 'executing') && kind !== 'caller'
  const latest = isRunning
    ? await remote.get<ActionView>(actionPath(id), { wait: options.wait }).catch(() => answer)
    : answer
  await remote.report(latest, () => actionText(latest))
}

/** The card, if the caller can make this decision on it. */
async function openCard(remote: Remote, id: string, type: DecisionType): Promise<Answer<Card>> {
  const answer = await remote.get<Card>(actionPath(id, '/card'))
  const { you, action } = answer.body
  if (you.why_not && !(type === 'edit' && you.voted)) throw new Error(line(you.why_not))
  if (!action.allowed_decisions.includes(type)) {
    throw new Error(
      `${line(action.tool)} takes only these decisions: ${action.allowed_decisions.join(', ')}.`,
    )
  }
  if (type === 'approve' && action.requires_passkey)
    throw new Error('This approval must be signed with a passkey. Approve it in the browser.')
  return answer
}

async function confirm(flags: readonly Flag[]): Promise<string[]> {
  const word = flags.length > 0 ? 'acknowledge' : 'yes'
  const question = flags.length > 0 ? 'Approve this call despite its flags?' : 'Approve this call?'
  const reply = await ask(`\n${question} Type "${word}": `, process.stderr)
  if (reply.trim().toLowerCase() !== word) throw new Error('Nothing was decided.')
  return flags.map(({ id }) => id)
}

function givenAcknowledgements({ acknowledge }: DecideOptions): string[] {
  return acknowledge?.split(',').map((id) => id.trim()) ?? []
}

/** Piping in a yes would approve whatever the request had become, so without a terminal the digest is named. */
function needsDigest(digest: string, flags: readonly Flag[]): Error {
  return new Error(
    `\nNothing was decided: there is no terminal to ask in. To approve the call above, repeat the command with\n  ${consentOptions(digest, flags)}`,
  )
}

export async function approve(id: string, options: DecideOptions): Promise<void> {
  const remote = await connect(options)
  const { message } = options
  if (options.digest !== undefined) {
    const acknowledged = givenAcknowledgements(options)
    return send(remote, id, { type: 'approve', digest: options.digest, message, acknowledged }, options)
  }
  const answer = await openCard(remote, id, 'approve')
  const { action, flags } = answer.body
  console.error(cardText(answer))
  if (!isInteractive()) throw needsDigest(action.digest, flags)
  const acknowledged = await confirm(flags)
  await send(remote, id, { type: 'approve', digest: action.digest, message, acknowledged }, options)
}

export async function edit(
  id: string,
  json: string | undefined,
  options: DecideOptions & { set?: string[]; dryRun?: boolean },
): Promise<void> {
  const given = json === undefined ? undefined : parseArguments(json)
  if (!given && !options.set && !isInteractive()) {
    throw new Error('Give the new arguments as a JSON object, or change some with --set PATH=VALUE.')
  }
  const remote = await connect(options)
  const card = await openCard(remote, id, 'edit')
  const { action } = card.body
  const digest = options.digest ?? action.digest
  const edited =
    given || options.set
      ? withSettings(given ?? action.arguments, options.set ?? [])
      : fromEditor(action.arguments)
  const answer = await remote.post<Preview>(actionPath(id, '/preview'), { digest, arguments: edited })
  const preview = answer.body
  if (preview.problem) throw new Error(`${line(preview.problem)} Nothing was changed.`)
  const previewText = [
    section(`After your edit: ${line(preview.summary)}`, [
      ...changeLines(action.arguments, edited),
      ...preview.reasons.map(({ approval, text }) => `  ${approval}: ${line(text)}`),
      `  ${preview.open_seats.length > 0 ? `It then needs ${seatsText(preview.open_seats)}.` : 'It runs at once.'}`,
    ]),
    section('It goes out as', outgoingLines(preview.outgoing)),
    section('Flags after your edit', flagLines(preview.flags)),
  ]
    .filter(Boolean)
    .join('\n')
  if (options.dryRun) {
    return remote.report(
      answer,
      () => `${previewText}\n\nTo send it, use ${consentOptions(digest, preview.flags)}`,
    )
  }
  let acknowledged = givenAcknowledgements(options)
  if (options.digest === undefined) {
    console.error(`${cardText(card)}\n${previewText}`)
    if (!isInteractive()) throw needsDigest(digest, preview.flags)
    acknowledged = await confirm(preview.flags)
  }
  await send(
    remote,
    id,
    { type: 'edit', digest, arguments: edited, message: options.message, acknowledged },
    options,
  )
}

async function digestOf(remote: Remote, id: string, options: DecideOptions): Promise<string> {
  return options.digest ?? (await remote.get<ActionView>(actionPath(id))).body.digest
}

/** Nothing runs on a rejection, so it needs no digest. */
export async function reject(ids: string[], options: DecideOptions): Promise<void> {
  const remote = await connect(options)
  const { message } = options
  const actions = []
  for (const id of new Set(ids)) actions.push({ action_id: id, digest: await digestOf(remote, id, options) })
  const [only] = actions
  if (only && actions.length === 1) {
    return send(
      remote,
      only.action_id,
      { type: 'reject', digest: only.digest, message, acknowledged: [] },
      options,
    )
  }
  const answer = await remote.post<BulkResult>('/v1/inbox/reject', { actions, message })
  await remote.report(answer, ({ rejected }) => `Rejected ${rejected.length} of ${actions.length}.`)
  const { refused } = answer.body
  if (refused.length > 0)
    throw new Error(refused.map((each) => line(`${each.action_id}: ${each.detail}`)).join('\n'))
}

export async function respond(id: string, message: string, options: DecideOptions): Promise<void> {
  const remote = await connect(options)
  const digest = await digestOf(remote, id, options)
  await send(remote, id, { type: 'respond', digest, message, acknowledged: [] }, options)
}
