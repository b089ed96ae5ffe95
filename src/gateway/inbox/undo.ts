import { isSafeNumber, parse } from 'lossless-json'
import { YesonceError } from '../../contract/errors.ts'
import type { Card } from '../../contract/inbox/card.ts'
import type { Json, JsonObject } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import { maySettle } from '../../core/outcome.ts'
import type { Person, PersonCaller } from '../../core/people.ts'
import { eventOf } from '../../core/step.ts'
import { readMark } from '../../store/marks.ts'
import { Refusal } from '../../tools/objection.ts'
import { parseTypedTemplate } from '../../tools/placeholders.ts'
import type { Gateway, Setup } from '../gateway.ts'
import { joinOrOpen } from '../propose.ts'
import { keysOfCall } from '../repeats.ts'
import { noSuchAction, underPolicy } from '../scope.ts'
import { summaryOf } from '../view.ts'
import { directoryNow } from './seats.ts'

type UndoCall = Pick<Action, 'tool' | 'arguments'>

const undoMark = (id: string): string => `undo:${id}`
/** After one of these nothing was undone, so it may be tried again. */
const CAME_TO_NOTHING: readonly Action['status'][] = ['failed', 'rejected', 'expired', 'cancelled', 'denied']

function filled(template: JsonObject, values: JsonObject): JsonObject {
  try {
    return parseTypedTemplate(template, false).fill(values) as JsonObject
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    throw new YesonceError('invalid_arguments', `The undo cannot be made from this action. ${error.message}`)
  }
}

/** Throws if this person cannot undo this action now. */
function undoCall(
  { policy, loaded }: Setup,
  action: Action,
  person: Person | undefined,
  earlier: Action | undefined,
): UndoCall {
  const entry = policy.tool(action.tool)?.entry
  if (!entry?.undo) throw new YesonceError('decision_not_allowed', `${action.tool} has no undo.`)
  const named = [entry.owner, loaded.config.agents[action.agent]?.owner, action.requester?.name]
  if (
    !person ||
    person.suspended ||
    !(maySettle(action, person) || named.includes(person.name) || person.roles.includes('admin'))
  ) {
    throw new YesonceError(
      'forbidden',
      "Only the call's approvers, owners, requester or an admin can undo it.",
    )
  }
  if (action.status !== 'executed' || action.erased) {
    throw new YesonceError(
      'not_pending',
      `Only an executed call can be undone. This one is ${action.erased ? 'erased' : action.status}.`,
    )
  }
  if (earlier && !CAME_TO_NOTHING.includes(earlier.status)) {
    throw new YesonceError('not_pending', `${earlier.id} already undoes this call; it is ${earlier.status}.`)
  }
  if (policy.tool(entry.undo.tool)?.kind === 'caller') {
    throw new YesonceError('decision_not_allowed', `Only the agent can run ${entry.undo.tool}. Ask it to.`)
  }
  // An id too long for a number goes on as a string, with every digit.
  const result = parse(action.result ?? 'null', null, {
    parseNumber: (digits) => (isSafeNumber(digits) ? Number(digits) : digits),
    onDuplicateKey: ({ newValue }) => newValue,
  }) as Json
  return {
    tool: entry.undo.tool,
    arguments: filled(entry.undo.arguments, { args: action.arguments, result }),
  }
}

export async function undoOffer(
  gateway: Gateway,
  caller: PersonCaller,
  action: Action,
): Promise<Pick<Card, 'undo' | 'undone_by'>> {
  if (action.status !== 'executed') return { undo: null, undone_by: null }
  const { store } = gateway
  const undone_by = (await readMark<string>(store.db, undoMark(action.id))) ?? null
  const earlier = undone_by ? await store.getAction(undone_by) : undefined
  try {
    const call = undoCall(gateway, action, directoryNow(gateway).get(caller.name), earlier)
    return { undo: { ...call, summary: summaryOf(gateway, call) }, undone_by }
  } catch (error) {
    if (!(error instanceof YesonceError)) throw error
    return { undo: null, undone_by }
  }
}

/** Proposes the undo as the same agent, within its grants, for the person who asks: they cannot approve it too. */
export function undo(gateway: Gateway, caller: PersonCaller, id: string): Promise<Action> {
  return underPolicy(gateway, async (scope) => {
    const { tx } = scope
    const action = await tx.getAction(id)
    if (!action || !canSee(caller, action)) throw noSuchAction()
    const earlierId = await tx.getMark<string>(undoMark(id))
    const earlier = earlierId === undefined ? undefined : await tx.getAction(earlierId)
    const call = undoCall(scope, action, scope.directory.get(caller.name), earlier)
    const text = 'The call to undo was made after the agent had read untrusted content.'
    const evidence = action.untrusted ? [{ source: id, text, untrusted: true }] : undefined
    const proposed = await joinOrOpen(
      scope,
      { kind: 'agent', name: action.agent, pinnedTo: caller.name },
      { ...call, context: { user_request: `Undo ${id}.`, evidence } },
      keysOfCall(action.agent, null, caller.name, call.tool, call.arguments),
      // With a key, it joins no call that merely looks the same.
      { undoes: id, idempotencyKey: id },
    )
    tx.putMark(undoMark(id), proposed.id)
    tx.log(eventOf(action, 'undo.proposed', caller.name, { undo_action_id: proposed.id, via: caller.via }))
    return proposed
  })
}
