import { isDeepStrictEqual } from 'node:util'
import type { OidcSettings } from '../../config/identity-schema.ts'
import type { Config } from '../../config/schema.ts'
import { GATEWAY } from '../../core/people.ts'
import type { Settings } from '../../store/settings.ts'
import type { Tx } from '../../store/transaction.ts'
import { type Member, settingsUnder } from '../settings.ts'

/** A member is named by their address. */
export interface StoredMember extends Member {
  issuer: string
  subject: string
  /** Those that gave roles at the last sign-in. */
  groups: string[]
}

/** Lapsed ones too: they keep their passkeys for their next sign-in. */
export function membersIn(settings: Settings): Map<string, StoredMember> {
  return new Map(settingsUnder<StoredMember>(settings, 'member:'))
}

export function listedAs({ people }: Config, email: string): string | undefined {
  return Object.keys(people).find((name) => people[name]?.email?.toLowerCase() === email)
}

/** Undefined if none of the groups is mapped. */
export function standingOf(
  oidc: OidcSettings,
  given: string[],
): Pick<StoredMember, 'groups' | 'roles'> | undefined {
  const groups = Object.keys(oidc.roles).filter((group) => given.includes(group))
  const roles = [...new Set(groups.flatMap((group) => oidc.roles[group] ?? []))].sort()
  return groups.length > 0 ? { groups, roles } : undefined
}

export function isNameTaken({ people, agents }: Config, email: string): boolean {
  return Object.keys({ ...people, ...agents }).some((name) => name.toLowerCase() === email)
}

export function putMember(tx: Tx, member: StoredMember): void {
  const { email: person, roles } = member
  const before = tx.settings.values.get(`member:${person}`) as Member | undefined
  tx.putSetting(`member:${person}`, member)
  if (!isDeepStrictEqual(before?.roles, roles))
    tx.log({ type: before ? 'member.changed' : 'member.added', actor: GATEWAY, facts: { person, roles } })
}

export function removeMember(tx: Tx, person: string): void {
  tx.putSetting(`member:${person}`, undefined)
  tx.log({ type: 'member.removed', actor: GATEWAY, facts: { person } })
}

/** A change to the file holds at once. Someone whom it now lists must not keep a second name to vote with. */
export function reviseMembers(tx: Tx, config: Config): void {
  const { oidc } = config
  for (const [name, member] of membersIn(tx.settings)) {
    const standing = oidc?.issuer === member.issuer ? standingOf(oidc, member.groups) : undefined
    if (!standing || listedAs(config, name) || isNameTaken(config, name)) removeMember(tx, name)
    else if (!isDeepStrictEqual(standing.roles, member.roles)) putMember(tx, { ...member, ...standing })
  }
}
