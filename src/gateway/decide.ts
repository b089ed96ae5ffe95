import type { DecisionRequest } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import type { JsonObject } from '../contract/json.ts'
import type { Reason } from '../contract/verdict.ts'
import type { Action } from '../core/action.ts'
import { canSee } from '../core/audience.ts'
import { type Decide, objectionTo, type Revision, whyBarred } from '../core/decide.ts'
import { whyDenied } from '../core/open.ts'
import type { Caller, PersonCaller } from '../core/people.ts'
import { eventOf, type Refusal, type Step } from '../core/step.ts'
import { transition } from '../core/transition.ts'
import { addShare, removeShare } from '../store/limits.ts'
import { randomText } from '../store/random.ts'
import { recordAndDispatch } from './dispatch.ts'
import type { Gateway } from './gateway.ts'
import { callOf, findTool, type Judgement, judge, UNKNOWN_TWIN } from './judge.ts'
import { record } from './record.ts'
import { hasUnknownTwin, keysOfCall } from './repeats.ts'
import { noSuchAction, onAction, type Scope } from './scope.ts'
import { takeSeatInSitting } from './sitting.ts'

/** What a door has established beyond the request. */
export interface DecisionProof {
  /** A passkey's signature over the request's digest, already verified. */
  passkey?: JsonObject | undefined
  /** What the card showed. */
  shown?: JsonObject | undefined
}

const EDITED: Reason = {
  kind: 'edited',
  name: 'edit',
  approval: 'before_call',
  text: 'A person edited the arguments.',
}

/** Every door decides through here. A last approval dispatches the call in the same commit. */
export async function decide(
  gateway: Gateway,
  caller: Caller,
  id: string,
  request: DecisionRequest,
  proof: DecisionProof = {},
): Promise<Action> {
  checkShape(request)
  return onAction(gateway, id, async (scope, action) => {
    const { tx, directory } = scope
    const via = caller.kind === 'person' ? caller.via : 'token'
    const refuse = (refusal: Refusal): Promise<Step> => {
      const facts = { code: refusal.code, decision: request.type, via }
      return record(scope, action, {
        action,
        events: [eventOf(action, 'decision.refused', caller.name, facts)],
        refusal,
      })
    }
    if (!canSee(caller, action)) return refuse({ code: 'not_found', detail: noSuchAction().message })
    if (caller.kind === 'agent')
      return refuse({ code: 'forbidden', detail: "Only a person decides. Use a person's token." })

    const { type: decision, digest, message } = request
    const command: Decide = {
      type: 'decide',
      decision,
      by: caller.name,
      via,
      digest,
      message,
      directory,
      revision: undefined,
      passkey: proof.passkey,
      shown: proof.shown,
    }
    if (tx.now < action.expires_at && !objectionTo(action, command)) {
      try {
        command.revision = request.arguments && (await revisionOf(scope, action, request.arguments))
      } catch (error) {
        if (!(error instanceof YesonceError) || error.code === 'unavailable') throw error
        return refuse({ code: error.code, detail: error.message })
      }
      const tired = await takeSeatInSitting(scope, action, command)
      if (tired) return refuse(tired)
    }
    return recordAndDispatch(scope, action, transition(action, command, tx.now))
  })
}

function checkShape({ type, arguments: args, message }: DecisionRequest): void {
  const invalid = (detail: string): YesonceError => new YesonceError('invalid_request', detail)
  if (type === 'edit' && !args)
    throw invalid('An edit needs "arguments": all of them, as they should be sent.')
  if (type !== 'edit' && args)
    throw invalid('Only an edit takes "arguments". Send the type "edit" to change the call.')
  if (type === 'respond' && !message?.trim()) throw invalid('To respond, put the answer in "message".')
}

/** What an edit would come to. It changes nothing. */
export async function previewEdit(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  args: JsonObject,
): Promise<Action> {
  return onAction(gateway, id, async (scope, action) => {
    if (!canSee(caller, action)) throw noSuchAction()
    const barred = whyBarred(action, caller.name, scope.directory)
    if (barred) throw new YesonceError('forbidden', barred)
    if (action.status !== 'pending_approval')
      throw new YesonceError('not_pending', `This action is ${action.status}.`)
    return { action: { ...action, ...(await revisionOf(scope, action, args)) }, events: [] }
  })
}

async function revisionOf(scope: Scope, action: Action, args: JsonObject): Promise<Revision> {
  const { tx } = scope
  const known = findTool(scope, action.tool)
  if (known?.tool.definition !== action.definition) {
    throw new YesonceError(
      'invalid_arguments',
      `${action.tool} was changed or removed after the request. Reject it.`,
    )
  }
  const call = { ...(await callOf(scope, action)), arguments: args }
  const isUnknownTwin = await hasUnknownTwin(tx, keysOfCall(action.agent, null, undefined, action.tool, args))
  // The edit replaces the action's share, so that share is left out while the limits are added up.
  const shares = action.drill ? [] : (action.shares ?? [])
  for (const share of shares) await removeShare(tx, action.id, share)
  let judgement: Judgement
  try {
    judgement = await judge(scope, known, call, [EDITED, isUnknownTwin ? UNKNOWN_TWIN : undefined])
  } finally {
    for (const share of shares) await addShare(tx, action.id, share)
  }
  if (judgement.verdict.approval === 'deny') {
    throw new YesonceError(
      'invalid_arguments',
      `The policy would deny the edited call. ${whyDenied(judgement.verdict)}`,
    )
  }
  if (!judgement.verdict.decisions.includes('edit')) {
    throw new YesonceError('decision_not_allowed', `${action.tool} no longer takes edits.`)
  }
  // An edit needs no passkey, so it must not be a way round one.
  const verdict = { ...judgement.verdict, passkey: judgement.verdict.passkey || action.verdict.passkey }
  return { ...judgement, verdict, arguments: args, salt: randomText(16) }
}
