import type { DecisionRequest } from '../../contract/actions.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { Flag } from '../../contract/inbox/card.ts'
import type { BulkReject, BulkResult } from '../../contract/inbox/list.ts'
import type { Action } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import { whyBarred } from '../../core/decide.ts'
import type { Caller, PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import { entriesOfType } from '../../store/inbox/entries.ts'
import { type DecisionProof, decide } from '../decide.ts'
import type { Gateway } from '../gateway.ts'
import { logRefusedDecision } from '../refused.ts'
import { summaryOf } from '../view.ts'
import { inspect } from './flags.ts'
import { openedAt } from './openings.ts'
import { directoryNow } from './seats.ts'

/** A decision made from a card must acknowledge its flags, and records them. Any other pays nothing for cards. */
export function decideAsShown(
  gateway: Gateway,
  caller: Caller,
  id: string,
  request: DecisionRequest,
  proof: DecisionProof = {},
): Promise<Action> {
  return caller.kind === 'person' && (caller.via === 'session' || request.acknowledged)
    ? decideFromCard(gateway, caller, id, request, proof)
    : decide(gateway, caller, id, request, proof)
}

async function decideFromCard(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  request: DecisionRequest,
  proof: DecisionProof,
): Promise<Action> {
  const { store } = gateway
  const action = await store.getAction(id)
  const willBeRefused =
    action?.status !== 'pending_approval' ||
    action.digest !== request.digest ||
    !canSee(caller, action) ||
    whyBarred(action, caller.name, directoryNow(gateway)) !== undefined
  if (willBeRefused) return decide(gateway, caller, id, request, proof)

  const isYes = request.type === 'approve' || request.type === 'edit'
  const opened = await openedAt(store.db, action, caller.name)
  if (!isYes && opened === undefined) return decide(gateway, caller, id, request, proof)

  const judged = { ...action, arguments: request.arguments ?? action.arguments }
  const { flags, marks, sources } = await inspect(gateway, judged)
  const unseen = isYes ? flags.filter((flag) => !request.acknowledged?.includes(flag.id)) : []
  if (unseen.length > 0) {
    await logRefusedDecision(gateway, caller, action, request, 'flags_unacknowledged')
    const list = unseen.map(({ id, text }) => `${text} [${id}]`).join(' ')
    throw new YesonceError('flags_unacknowledged', `Read the card again and acknowledge its flags. ${list}`)
  }
  const shown = {
    // A summary can reword a redacted value, as `|cents` does, past recognition.
    summary: action.redact ? null : summaryOf(gateway, judged),
    opened_at: opened === undefined ? null : timeText(opened),
    flags,
    marks: marks.map(({ path, source }) => ({ path, source })),
    untrusted: sources.map(({ source, action_id }) => ({ source, action_id })),
  }
  return decide(gateway, caller, id, request, { ...proof, shown })
}

/** The flags that the last reviewer with a card was shown. */
export async function recordedFlags({ store }: Gateway, action: Action): Promise<Flag[]> {
  const types = ['action.approved', 'action.edited', 'action.rejected', 'action.answered']
  const entries = await entriesOfType(store.db, [action.id], types)
  const shown = entries.map(({ content }): Flag[] | undefined => JSON.parse(content ?? '{}').shown?.flags)
  return shown.findLast(Array.isArray) ?? []
}

export async function rejectMany(
  gateway: Gateway,
  caller: PersonCaller,
  { actions, message }: BulkReject,
): Promise<BulkResult> {
  const result: BulkResult = { rejected: [], refused: [] }
  const digests = new Map(actions.map(({ action_id, digest }) => [action_id, digest]))
  await Promise.all(
    [...digests].map(async ([action_id, digest]) => {
      try {
        await decide(gateway, caller, action_id, { type: 'reject', digest, message })
        result.rejected.push(action_id)
      } catch (error) {
        if (!(error instanceof YesonceError)) throw error
        result.refused.push({ action_id, code: error.code, detail: error.message })
      }
    }),
  )
  return result
}
