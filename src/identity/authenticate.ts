import { YesonceError } from '../contract/errors.ts'
import { sha256 } from '../core/hash.ts'
import type { Caller, Directory } from '../core/people.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { currentSettings } from '../gateway/health.ts'
import { isSamePerson } from '../gateway/identity/owners.ts'
import { directoryAt } from '../gateway/settings.ts'
import { type Credential, findCredential } from '../store/identity/credentials.ts'
import type { Asking } from './browser.ts'
import { requireSession } from './sessions.ts'

/** By token hash. A reload, a revocation or any other new setting makes a new directory, on every node. */
const knownCallers = new WeakMap<Directory, Map<string, Caller>>()

export async function authenticate(gateway: Gateway, request: Asking): Promise<Caller> {
  const secret = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1]
  if (!secret) {
    const { name, roles } = (await requireSession(gateway, request)).person
    return { kind: 'person', name, roles, via: 'session' }
  }
  const settings = await currentSettings(gateway)
  const directory = directoryAt(gateway.loaded, settings, gateway.store.now())
  const hash = sha256(secret)
  const known = knownCallers.get(directory)?.get(hash)
  if (known) return known

  const token = await findCredential(gateway.store.db, 'token', hash)
  const caller = token && callerOf(gateway, directory, token)
  if (!caller) {
    throw new YesonceError(
      'unauthorized',
      'This token is unknown or revoked, or its owner is no longer configured.',
    )
  }
  knownCallers.set(directory, (knownCallers.get(directory) ?? new Map()).set(hash, caller))
  return caller
}

function callerOf({ loaded }: Gateway, directory: Directory, token: Credential): Caller | undefined {
  const person = token.person === null ? undefined : directory.get(token.person)
  if (token.person !== null && !isSamePerson(token, person)) return undefined
  if (token.agent === null)
    return person && { kind: 'person', name: person.name, roles: person.roles, via: 'token' }
  if (!Object.hasOwn(loaded.config.agents, token.agent)) return undefined
  return { kind: 'agent', name: token.agent, pinnedTo: person?.name }
}
