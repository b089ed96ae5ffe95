import type { OidcSettings } from '../../config/identity-schema.ts'
import type { Config } from '../../config/schema.ts'
import { hashOf } from '../../core/hash.ts'
import {
  isNameTaken,
  listedAs,
  membersIn,
  putMember,
  removeMember,
  standingOf,
} from '../../gateway/identity/members.ts'
import { retireOrphans } from '../../gateway/identity/owners.ts'
import type { Tx } from '../../store/transaction.ts'
import { SignInRefusal } from '../refusal.ts'
import type { Vouched } from './types.ts'

/** Returns the name to sign in. A refusal is returned, not thrown: the removal of a leaver must still commit. */
export async function admit(
  tx: Tx,
  config: Config,
  oidc: OidcSettings,
  { subject, email, groups }: Vouched,
): Promise<string | SignInRefusal> {
  const refusal = (detail: string): SignInRefusal =>
    new SignInRefusal(detail, { reason: 'unknown', person: email })
  const listed = listedAs(config, email)
  const standing = groups && standingOf(oidc, groups)

  // One account is one voter, whichever addresses it goes through.
  const accountKey = `oidc-account:${hashOf([oidc.issuer, subject])}`
  const earlier = await tx.getMark<string>(accountKey)
  if (earlier !== undefined && earlier !== email && listedAs(config, earlier))
    return refusal(`This account signed in as ${earlier} before. Change the address in that person's entry.`)

  const outdated = [...membersIn(tx.settings).values()].filter((member) =>
    member.email === email ? member.subject !== subject || (groups && !standing) : member.subject === subject,
  )
  for (const member of outdated) removeMember(tx, member.email)
  if (outdated.length > 0) await retireOrphans(tx, config)

  if (listed) {
    tx.putMark(accountKey, email)
    return listed
  }
  if (!groups)
    return refusal(
      'The account is in too many groups to list. Have the provider send only those assigned to this application.',
    )
  if (!standing)
    return refusal(
      `No person has this address, and the claim "${oidc.groups_claim}" names no group under oidc.roles.`,
    )
  if (isNameTaken(config, email)) return refusal('Another person or agent has this address as their name.')
  putMember(tx, { email, ...standing, issuer: oidc.issuer, subject, until: tx.now + oidc.member_for })
  return email
}
