import { YesonceError } from '../contract/errors.ts'
import type { OidcRefusal } from '../contract/oidc-refusals.ts'
import { GATEWAY } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import type { Arrival } from './sessions.ts'

/** A sign-in that did not succeed. */
export class SignInRefusal extends YesonceError {
  readonly reason: OidcRefusal
  /** Whom it concerned, if that is known for sure. */
  readonly person: string | undefined

  constructor(
    detail: string,
    { reason = 'failed', person }: { reason?: OidcRefusal; person?: string | undefined } = {},
  ) {
    super('unauthorized', detail)
    this.reason = reason
    this.person = person
  }
}

/** Strangers reach only the process's log: they must not be able to grow the audit log, which is for ever. */
export async function recordRefusal(
  { log, store }: Gateway,
  { person, reason, message }: SignInRefusal,
  { method, address }: { method: Arrival['method'] | 'link'; address: string },
): Promise<void> {
  log.warn({ method, address, person, detail: message }, 'A sign-in was refused')
  if (person === undefined) return
  const content = { person, address, detail: message }
  await store.write((tx) =>
    tx.log({ type: 'sign_in.refused', actor: GATEWAY, facts: { method, reason }, content }),
  )
}
