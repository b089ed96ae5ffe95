import type { UseMutationResult } from '@tanstack/react-query'
import type { ActionView, DecisionRequest } from '../../../src/contract/actions.ts'
import { post } from '../api/client.ts'
import { useChange } from '../api/queries.ts'
import { signApproval } from '../identity/passkeys.ts'
import { actionLink } from '../lib/links.ts'

type Decision = Omit<DecisionRequest, 'digest' | 'passkey'>

/** Decides on exactly the version of the action that is on screen. */
export function useDecide(
  action: ActionView,
  onDecided: (action: ActionView) => void,
): UseMutationResult<ActionView, Error, Decision> {
  return useChange(async (decision: Decision) => {
    const needsPasskey = action.requires_passkey && decision.type === 'approve'
    return post<ActionView>(`/v1${actionLink(action.action_id)}/decisions`, {
      ...decision,
      digest: action.digest,
      message: decision.message?.trim() || undefined,
      passkey: needsPasskey ? await signApproval(action) : undefined,
    })
  }, onDecided)
}
