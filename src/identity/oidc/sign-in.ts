import type { OidcSettings } from '../../config/identity-schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { requireActivePolicy } from '../../gateway/settings.ts'
import { randomText } from '../../store/random.ts'
import { publicOrigin } from '../browser.ts'
import { personNamed } from '../credentials.ts'
import { SignInRefusal } from '../refusal.ts'
import { type Admission, openSession } from '../sessions.ts'
import { admit } from './admit.ts'
import { type Attempt, attemptSchema } from './types.ts'

export const CALLBACK_PATH = '/v1/sign-in/oidc/callback'

function settingsOf({ loaded }: Gateway): OidcSettings {
  if (loaded.config.oidc) return loaded.config.oidc
  throw new YesonceError('not_found', 'Single sign-on is not set up. Add oidc to the configuration.')
}

/** Returns where to send the browser, and what it must bring back. */
export async function beginSignIn(gateway: Gateway, next = '/'): Promise<{ url: string; attempt: string }> {
  const oidc = settingsOf(gateway)
  const attempt: Attempt = { state: randomText(16), nonce: randomText(16), verifier: randomText(32), next }
  const { authorizationUrl } = await import('./provider.ts')
  const url = await authorizationUrl(gateway, oidc, attempt, gateway.loaded.publicUrl + CALLBACK_PATH)
  return { url, attempt: new URLSearchParams(attempt).toString() }
}

export async function finishSignIn(
  gateway: Gateway,
  returned: { attempt: string | undefined; search: string; address: string },
): Promise<Admission & { next: string }> {
  const oidc = settingsOf(gateway)
  const callback = new URL(gateway.loaded.publicUrl + CALLBACK_PATH + returned.search)
  const { data: attempt } = attemptSchema.safeParse(Object.fromEntries(new URLSearchParams(returned.attempt)))
  if (!attempt || attempt.state !== callback.searchParams.get('state'))
    throw new SignInRefusal('The browser did not bring back the cookie of this attempt.', {
      reason: 'interrupted',
    })
  const { askProvider } = await import('./provider.ts')
  const vouched = await askProvider(gateway, oidc, attempt, callback)

  const outcome = await gateway.store.write(async (tx) => {
    const { loaded } = gateway
    requireActivePolicy(loaded, tx.settings)
    const current = loaded.config.oidc
    if (current?.issuer !== oidc.issuer)
      return new SignInRefusal('The provider was changed meanwhile.', { reason: 'interrupted' })
    const name = await admit(tx, loaded.config, current, vouched)
    if (name instanceof SignInRefusal) return name
    return openSession(tx, gateway, personNamed(tx, loaded, name), {
      method: 'oidc',
      address: returned.address,
    })
  })
  if (outcome instanceof SignInRefusal) throw outcome
  return { ...outcome, next: ownPage(publicOrigin(gateway.loaded), attempt.next) }
}

/** Anyone can write `next`, so it leads nowhere else. */
function ownPage(origin: string, next: string): string {
  const url = URL.canParse(next, origin) ? new URL(next, origin) : undefined
  return url?.href.startsWith(`${origin}/`) ? url.href : `${origin}/`
}
