import type { IncomingHttpHeaders } from 'node:http'
import { YesonceError } from '../contract/errors.ts'
import { sha256 } from '../core/hash.ts'
import type { Caller } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { currentSettings } from '../gateway/health.ts'
import { directoryAt } from '../gateway/settings.ts'
import { findToken, type TokenRow } from '../store/identity/tokens.ts'
import type { Settings } from '../store/settings.ts'

/** Revoking a token changes a setting, which ends these entries on every node. */
const knownTokens = new WeakMap<Settings, Map<string, TokenRow>>()

export async function authenticate(
  gateway: Gateway,
  request: { method: string; headers: IncomingHttpHeaders },
): Promise<Caller> {
  const secret = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1]
  if (!secret)
    throw new YesonceError(
      'unauthorized',
      'Send "Authorization: Bearer TOKEN". `yesonce token create` makes one.',
    )
  const settings = await currentSettings(gateway)
  const known = knownTokens.get(settings) ?? new Map<string, TokenRow>()
  knownTokens.set(settings, known)
  const hash = sha256(secret)
  const token = known.get(hash) ?? (await findToken(gateway.store.db, hash))
  if (token) {
    known.set(hash, token)
    const { name, pinned_to } = token
    const directory = directoryAt(gateway.loaded, settings, gateway.store.now())
    const person = token.kind === 'person' ? directory.get(name) : undefined
    if (person) return { kind: 'person', name, roles: person.roles, via: 'token' }
    const isAgent = token.kind === 'agent' && Object.hasOwn(gateway.loaded.config.agents, name)
    if (isAgent && (pinned_to === null || directory.has(pinned_to)))
      return { kind: 'agent', name, pinnedTo: pinned_to ?? undefined }
  }
  throw new YesonceError(
    'unauthorized',
    'This token is unknown or revoked, or its owner is no longer configured.',
  )
}
