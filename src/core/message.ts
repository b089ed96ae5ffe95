import type { Action } from './action.ts'
import { describeSeats } from './quorum.ts'
import { timeText } from './time.ts'

const DO_NOT_RETRY = 'Do not retry it or try another way to the same effect'

/** For the model: what happened, the reviewer's words, whether the call was edited, and what to do next. */
export function messageFor(action: Action): string {
  if (action.drill && action.status !== 'pending_approval') {
    return `This was a drill, and nothing was sent. ${action.drill.giveaway}`
  }
  const edit = action.decisions.findLast(({ type }) => type === 'edit')
  const parts = [whatHappened(action), action.ending]
  if (edit) {
    const fate = action.dispatched_at === undefined ? 'now stands' : 'was made'
    parts.push(
      `${edit.by} edited the arguments: "arguments" shows the call as it ${fate}. Do not send the original again.`,
    )
  }
  for (const { by, message } of action.decisions) if (message) parts.push(`${by} said: ${message}\n`)
  if (action.settlement)
    parts.push(`${action.settlement.by} looked into it and said: ${action.settlement.message}\n`)
  parts.push(whatNext(action))
  return parts.filter(Boolean).join(' ').replaceAll('\n ', '\n').trimEnd()
}

function whatHappened(action: Action): string {
  const last = action.decisions.at(-1)
  const approvers = action.approved_by?.length ? `, approved by ${action.approved_by.join(' and ')}` : ''
  switch (action.status) {
    case 'pending_approval': {
      const needed = new Set(action.verdict.demands.map(({ seats }) => describeSeats(seats)))
      return `Not done yet: this waits for ${[...needed].join('; and ')}, until ${timeText(action.expires_at)}.`
    }
    case 'approved':
      return action.kind === 'caller'
        ? 'The call may be made.'
        : 'The call is approved and has not been sent yet.'
    case 'executing':
      return `The call is under way${approvers}.`
    case 'executed':
      return `The call was made${approvers}.`
    case 'failed':
      return 'The call failed.'
    case 'outcome_unknown':
      return `The call ${action.dispatched_at === undefined ? 'may have been' : 'was'} sent, and it is not known whether it took effect.`
    case 'rejected':
      return `${last?.by} rejected this call. It was not made.`
    case 'answered':
      return last?.type === 'respond' ? `${last.by} answered; no call was made.` : `${last?.by} agreed.`
    case 'expired':
      return 'The request expired, and the call was not made.'
    case 'cancelled':
      return 'The request was cancelled, and the call was not made.'
    case 'denied':
      return 'The policy denies this call. It was not made.'
  }
}

function whatNext(action: Action): string | undefined {
  switch (action.status) {
    case 'approved':
      return action.kind === 'caller'
        ? 'Claim it, run it once, and report the result.'
        : 'Wait for the outcome.'
    case 'pending_approval':
    case 'executing':
      return 'Wait for the outcome.'
    case 'outcome_unknown':
      return 'Do not send it again: a person has been asked to find out. Tell the user.'
    case 'rejected':
      return `This is final. ${DO_NOT_RETRY}, unless the reviewer asked for a change. Tell the user.`
    case 'denied':
      return `${DO_NOT_RETRY}. Tell the user.`
    case 'expired':
      return 'Tell the user that it was not done.'
    default:
      return undefined
  }
}
