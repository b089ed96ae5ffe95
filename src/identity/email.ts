import type { LoadedConfig } from '../config/schema.ts'
import { YesonceError } from '../contract/errors.ts'
import { GATEWAY } from '../core/people.ts'
import type { Records } from '../gateway/gateway.ts'
import { listedAs } from '../gateway/identity/members.ts'
import { canMailSignIn, queueSignInLink } from '../notify/outbox/plain.ts'

const EMAILS_PER_HOUR = 5
const HOUR = 3_600_000

/** Beside single sign-on, a mailbox would be a way round the provider's checks, so there it must be asked for. */
export function offersEmail(loaded: LoadedConfig): boolean {
  const { sign_in, oidc } = loaded.config
  return (sign_in.email ?? !oidc) && canMailSignIn(loaded)
}

/** Queues only a name. The link is made as the mail is sent, so that none rests in the database. */
export async function requestLinkByEmail({ store, loaded }: Records, email: string): Promise<void> {
  if (!offersEmail(loaded))
    throw new YesonceError(
      'forbidden',
      'This gateway sends no sign-in links. Ask an admin for an invitation.',
    )
  const person = listedAs(loaded.config, email.toLowerCase())
  await store.write(async (tx) => {
    // A stranger's request writes too, so that the time taken does not tell who exists.
    const key = `sign-in-emails:${person ?? ''}`
    const recent = ((await tx.getMark<number[]>(key)) ?? []).filter((at) => tx.now < at + HOUR)
    const isDue = recent.length < EMAILS_PER_HOUR
    tx.putMark(key, isDue ? [...recent, tx.now] : recent)
    if (person === undefined || !isDue) return
    tx.log({ type: 'link.requested', actor: GATEWAY, facts: { person } })
    await queueSignInLink(tx, loaded, person)
  })
}
