import type { Action } from './types.ts'

/** Approved, and the agent's host is the one to run it. */
export function isClaimable(action: Action): boolean {
  return action.status === 'approved' && action.kind === 'caller'
}

/** The next move is a person's, the gateway's or another worker's. */
export function isWaiting(action: Action): boolean {
  return ['pending_approval', 'approved', 'executing'].includes(action.status) && !isClaimable(action)
}
