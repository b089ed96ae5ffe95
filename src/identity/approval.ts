import { approvalStatement } from '../audit/passkey-signature.ts'
import type { DecisionRequest } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import { assertionSchema } from '../contract/identity.ts'
import type { JsonObject } from '../contract/json.ts'
import { canSee } from '../core/audience.ts'
import type { Caller, PersonCaller } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { logRefusedDecision } from '../gateway/refused.ts'
import { noSuchAction } from '../gateway/scope.ts'
import { publicOrigin } from './browser.ts'
import { approvingOptions, withApprovingKey } from './passkeys/approving.ts'

export function approvalOptions(
  gateway: Gateway,
  { name }: PersonCaller,
  actionId: string,
  digest: string,
): Promise<object> {
  return approvingOptions(gateway, name, approvalStatement(actionId, digest))
}

/**
 * Checks that `request.passkey` is the caller's fresh signature over this action and the request's digest, and
 * returns what the log keeps of it. Whether that digest is still the action's is for the decision to check.
 */
export async function verifyApproval(
  gateway: Gateway,
  caller: Caller,
  actionId: string,
  request: DecisionRequest,
): Promise<JsonObject> {
  const action = await gateway.store.getAction(actionId)
  if (!action || !canSee(caller, action)) throw noSuchAction()
  if (request.type !== 'approve')
    throw new YesonceError('invalid_request', 'Only an approval takes "passkey".')
  const { data: assertion } = assertionSchema.safeParse(request.passkey)
  if (!assertion)
    throw new YesonceError('invalid_request', '"passkey" is not a WebAuthn assertion in JSON form.')

  const signer = { person: caller.name, statement: approvalStatement(actionId, request.digest) }
  try {
    const passkey_id = await withApprovingKey(gateway, assertion, signer, (_tx, { id }) => id)
    return { passkey_id, origin: publicOrigin(gateway.loaded), assertion }
  } catch (error) {
    if (error instanceof YesonceError && error.code === 'passkey_required')
      await logRefusedDecision(gateway, caller, action, request, error.code)
    throw error
  }
}
