import { messageOf } from '../errors.ts'
import { toText } from '../json.ts'
import type { Outcome } from '../perform.ts'
import type { Action } from '../types.ts'
import type { Refusal } from './gate.ts'

/** A local tool's own value, untouched, or text for the model. */
export type Reply = { value: unknown } | { text: string; ok: boolean }

/** What the model gets for a call. Rethrows a local tool's error where the framework can handle it as usual. */
export function replyTo(outcome: Outcome | Refusal, valueText: (value: unknown) => string = toText): Reply {
  if ('refusal' in outcome) return { text: outcome.refusal, ok: false }
  const { action, local } = outcome
  const note = reviewerNote(action)
  if (!local) {
    const ok = action.status === 'executed' || action.status === 'answered'
    const plain = ok && !note && action.receipt && !action.receipt.truncated
    return { text: plain ? toText(action.receipt?.result) : accountOf(action), ok }
  }
  if ('value' in local) return note ? { text: `${note}\nResult: ${valueText(local.value)}`, ok: true } : local
  if (!note) throw local.error
  return { text: `${note}\nIt failed: ${messageOf(local.error)}`, ok: false }
}

/** The gateway's message, with the parts of the action that it points to. */
export function accountOf({ message, original_arguments, arguments: args, receipt }: Action): string {
  const edited = original_arguments && `Arguments: ${toText(args)}`
  return [message, edited, receipt && `Result: ${toText(receipt.result)}`].filter(Boolean).join('\n')
}

/** For frameworks whose tools return either. */
export function valueOrText(reply: Reply): unknown {
  return 'value' in reply ? reply.value : reply.text
}

/** What the model must know of a yes: an edit, and the reviewers' words. Empty after a plain one. */
export function reviewerNote(action: Action): string {
  const edit = action.original_arguments
    ? [
        `A reviewer edited this call, so its arguments were ${toText(action.arguments)}. Do not retry the original.`,
      ]
    : []
  const words = action.decisions
    .filter(({ message }) => message)
    .map(({ by, message }) => `${by} said: ${message}`)
  return [...edit, ...words].join('\n')
}
