import * as client from 'openid-client'
import type { OidcSettings } from '../../config/identity-schema.ts'
import { fillSecrets } from '../../config/secrets.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { SignInRefusal } from '../refusal.ts'
import { groupsIn, isLeftOut, verifiedEmail } from './claims.ts'
import type { Attempt, Vouched } from './types.ts'

const TIMEOUT_SECONDS = 10

/** A reload makes new settings, and so discovers afresh. */
const providers = new WeakMap<OidcSettings, Promise<client.Configuration>>()

function discover({ secrets }: Gateway, oidc: OidcSettings): Promise<client.Configuration> {
  const known = providers.get(oidc)
  if (known) return known
  const issuer = new URL(oidc.issuer)
  const authentication = oidc.client_auth === 'basic' ? client.ClientSecretBasic : client.ClientSecretPost
  const provider = client.discovery(
    issuer,
    oidc.client_id,
    undefined,
    authentication(fillSecrets(oidc.client_secret, secrets)),
    {
      timeout: TIMEOUT_SECONDS,
      execute: issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [],
    },
  )
  providers.set(oidc, provider)
  provider.catch(() => providers.delete(oidc))
  return provider
}

const mapsGroups = ({ roles }: OidcSettings): boolean => Object.keys(roles).length > 0

export async function authorizationUrl(
  gateway: Gateway,
  oidc: OidcSettings,
  attempt: Attempt,
  redirect_uri: string,
): Promise<string> {
  const provider = await discover(gateway, oidc).catch(refuse(gateway))
  // Okta sends groups only for this scope; Entra and Google refuse it.
  const hasGroupsScope = mapsGroups(oidc) && provider.serverMetadata().scopes_supported?.includes('groups')
  const scopes = oidc.scopes ?? (hasGroupsScope ? ['groups'] : [])
  return client.buildAuthorizationUrl(provider, {
    redirect_uri,
    scope: [...new Set(['openid', 'email', ...scopes])].join(' '),
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  }).href
}

/** Trades the code in `callback` for the provider's word on who this is. */
export async function askProvider(
  gateway: Gateway,
  oidc: OidcSettings,
  attempt: Attempt,
  callback: URL,
): Promise<Vouched> {
  const provider = await discover(gateway, oidc).catch(refuse(gateway))
  const checks = {
    expectedState: attempt.state,
    expectedNonce: attempt.nonce,
    pkceCodeVerifier: attempt.verifier,
  }
  const tokens = await client.authorizationCodeGrant(provider, callback, checks).catch(refuse(gateway))
  const claims = tokens.claims() as client.IDToken
  let email = verifiedEmail(claims.iss, claims)
  let groups = mapsGroups(oidc) ? groupsIn(claims, oidc.groups_claim) : []
  // An ID token that comes with an access token may be thin, as Okta's is.
  if ((!email || !groups) && provider.serverMetadata().userinfo_endpoint) {
    const info = await client.fetchUserInfo(provider, tokens.access_token, claims.sub).catch(refuse(gateway))
    email ??= verifiedEmail(claims.iss, info)
    groups ??= groupsIn(info, oidc.groups_claim)
  }
  if (!email) {
    throw new SignInRefusal(
      'The provider sent no verified address. It must send email with email_verified; Entra, the optional claims email and xms_edov; Google, a Workspace or Gmail account.',
      { reason: 'unverified' },
    )
  }
  return {
    subject: claims.sub,
    email,
    groups: groups ?? (isLeftOut(claims, oidc.groups_claim) ? undefined : []),
  }
}

/** The library's errors carry whole responses, tokens included, so only their words go on. */
function refuse({
  scrubJson,
}: Gateway): (error: Error & { error?: string; error_description?: string }) => never {
  return (error) => {
    const cause = error.cause instanceof Error ? error.cause.message : undefined
    const words = [error.message, cause, error.error, error.error_description].filter(Boolean).join(': ')
    const reason = error instanceof client.AuthorizationResponseError ? 'declined' : 'failed'
    throw new SignInRefusal(scrubJson(JSON.stringify(words)).slice(0, 500), { reason })
  }
}
