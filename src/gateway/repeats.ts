import { isOpen } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Action } from '../core/action.ts'
import { canonical, sha256 } from '../core/hash.ts'
import type { Tx } from '../store/transaction.ts'
import type { Gateway } from './gateway.ts'

/** The marks by which a call is recognised. */
export interface CallKeys {
  /** Holds the id of an earlier gated action from the same agent and run, or for the same person. */
  repeat: string
  /** Holds the ids of the identical calls, anyone's, whose outcome is unknown. */
  unknown: string
}

interface Repeat {
  id: string
  /** It was rejected in its run, for good. */
  final?: true
}

const short = (text: string): string => sha256(text).slice(0, 27)
const callHash = (tool: string, args: JsonObject): string => short(`${tool}\n${canonical(args)}`)

/** A run has one requester, so within a run the requester adds nothing. */
export function keysOfCall(
  agent: string,
  runId: string | null,
  requester: string | undefined,
  tool: string,
  args: JsonObject,
): CallKeys {
  const call = callHash(tool, args)
  const scope = runId === null ? `\n${requester ?? ''}` : runId
  return { repeat: `r:${short(`${agent}\n${scope}\n${call}`)}`, unknown: `u:${call}` }
}

function keysOfAction(action: Action): CallKeys {
  const proposed = action.original_arguments ?? action.arguments
  return keysOfCall(action.agent, action.run_id, action.requester?.name, action.tool, proposed)
}

export function idempotencyMark(agent: string, pinnedTo: string | undefined, key: string): string {
  return `k:${short(`${agent}\n${pinnedTo ?? ''}\n${key}`)}`
}

export async function actionOfKey(
  tx: Tx,
  mark: string,
  tool: string,
  args: JsonObject,
): Promise<Action | undefined> {
  const id = await tx.getMark<string>(mark)
  const action = id === undefined ? undefined : await tx.getAction(id)
  if (!action) return undefined
  const isSame = action.erased || canonical(action.original_arguments ?? action.arguments) === canonical(args)
  if (action.tool === tool && isSame) return action
  const detail = `This Idempotency-Key belongs to ${action.id}, which has another tool or other arguments. Use a new key.`
  throw new YesonceError('idempotency_mismatch', detail)
}

/** A call with a key of its own is a new call, unless its twin was rejected in this run. */
export async function repeatedAction(tx: Tx, keys: CallKeys, hasKey: boolean): Promise<Action | undefined> {
  const repeat = await tx.getMark<Repeat>(keys.repeat)
  return repeat && (repeat.final || !hasKey) ? tx.getAction(repeat.id) : undefined
}

export async function hasUnknownTwin(tx: Tx, keys: Pick<CallKeys, 'unknown'>): Promise<boolean> {
  return (await tx.getMark(keys.unknown)) !== undefined
}

/** The call as it was proposed and, after an edit, as it stands. */
function bothKeysOf(action: Action): CallKeys[] {
  const proposed = keysOfAction(action)
  return action.original_arguments
    ? [proposed, keysOfAction({ ...action, original_arguments: undefined })]
    : [proposed]
}

/** Keeps the marks in step with a change of status. `keys` saves working them out again. */
export async function trackRepeats(
  tx: Tx,
  action: Action,
  before: Action | undefined,
  keys?: CallKeys,
): Promise<void> {
  if (action.erased) return
  if (action.status === 'pending_approval') {
    // An earlier twin keeps its place: whoever repeats the call without a key is waiting for that one.
    const { repeat } = keys ?? keysOfAction(action)
    if (!(await tx.getMark<Repeat>(repeat))) tx.putMark(repeat, { id: action.id })
  } else if (action.status === 'rejected' && action.run_id !== null) {
    for (const { repeat } of bothKeysOf(action)) tx.putMark(repeat, { id: action.id, final: true })
  } else if (action.status === 'outcome_unknown' || before?.status === 'outcome_unknown') {
    await markUnknown(tx, action, action.status === 'outcome_unknown')
  }
}

async function markUnknown(tx: Tx, action: Action, isUnknown: boolean): Promise<void> {
  for (const { unknown } of bothKeysOf(action)) {
    const ids = ((await tx.getMark<string[]>(unknown)) ?? []).filter((id) => id !== action.id)
    if (isUnknown) ids.push(action.id)
    tx.putMark(unknown, ids.length > 0 ? ids : undefined)
  }
}

/** Call before erasing an action: its marks are unsalted hashes of its arguments. */
export async function forgetRepeats(tx: Tx, action: Action): Promise<void> {
  for (const { repeat } of bothKeysOf(action)) {
    if ((await tx.getMark<Repeat>(repeat))?.id === action.id) tx.putMark(repeat, undefined)
  }
  if (action.status === 'outcome_unknown') await markUnknown(tx, action, false)
}

/** Call once these actions have been written to their agent: after that, the same call asks afresh. */
export function markDelivered({ store }: Gateway, actions: readonly Action[]): void {
  for (const action of actions) {
    if (action.verdict.approval !== 'before_call' || isOpen(action.status) || action.erased) continue
    const { repeat } = keysOfAction(action)
    const forget = async (tx: Tx): Promise<void> => {
      const mark = await tx.getMark<Repeat>(repeat)
      if (mark?.id === action.id && !mark.final) tx.putMark(repeat, undefined)
    }
    // If this write is lost, a repeat gets the same outcome once more, which sends nothing.
    store.write(forget, { marks: [repeat] }).catch(() => {})
  }
}
