import { directoryOf } from '../config/directory.ts'
import type { LoadedConfig } from '../config/schema.ts'
import { YesonceError } from '../contract/errors.ts'
import type { Directory, Person } from '../core/people.ts'
import type { Settings } from '../store/settings.ts'

export const ACTIVE_POLICY = 'policy'

/** A person whom the identity provider vouches for, stored as the setting `member:NAME`. */
export interface Member {
  email: string
  roles: string[]
  /** When their word runs out, unless they sign in again. */
  until: number
}

export function settingsUnder<Value>(settings: Settings, prefix: string): [name: string, value: Value][] {
  return [...settings.values].flatMap(([key, value]): [string, Value][] =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), value as Value]] : [],
  )
}

export function requireActivePolicy(loaded: LoadedConfig, settings: Settings): void {
  if (settings.values.get(ACTIVE_POLICY) === loaded.policyVersion) return
  const detail =
    'This node holds another policy than the active one. Give it the same configuration and reload it.'
  throw new YesonceError('unavailable', detail)
}

const directories = new WeakMap<Settings, { loaded: LoadedConfig; until: number; directory: Directory }>()

/** The file's people and the identity provider's, with suspensions. The file wins where both name someone. */
export function directoryAt(loaded: LoadedConfig, settings: Settings, now: number): Directory {
  const known = directories.get(settings)
  if (known?.loaded === loaded && now < known.until) return known.directory
  const directory = new Map<string, Person>(directoryOf(loaded.config))
  let until = Number.POSITIVE_INFINITY
  for (const [name, member] of settingsUnder<Member>(settings, 'member:')) {
    if (now >= member.until || directory.has(name) || Object.hasOwn(loaded.config.agents, name)) continue
    directory.set(name, { name, email: member.email, roles: member.roles })
    until = Math.min(until, member.until)
  }
  for (const [name] of settingsUnder(settings, 'switch:suspend:')) {
    const person = directory.get(name)
    if (person) directory.set(name, { ...person, suspended: true })
  }
  directories.set(settings, { loaded, until, directory })
  return directory
}
