import { z } from 'zod'

export type Claims = Record<string, unknown>

const GOOGLE = 'https://accounts.google.com'
const isTrue = (claim: unknown): boolean => claim === true || claim === 'true'

/** The address in lower case, if these claims vouch for it. Entra says so with `xms_edov`, others with `email_verified`. */
export function verifiedEmail(issuer: string, claims: Claims): string | undefined {
  // Checked before the case is folded, which would turn a Kelvin sign into a k.
  const email = z.email().max(254).safeParse(claims.email).data?.toLowerCase()
  if (!email || !isTrue(claims.email_verified ?? claims.xms_edov)) return undefined
  // Anyone can open a private Google account under a work address, and keep it after leaving.
  if (issuer === GOOGLE && !claims.hd && !email.endsWith('@gmail.com')) return undefined
  return email
}

/** Some providers send a lone group as a string. */
export function groupsIn(claims: Claims, claim: string): string[] | undefined {
  if (!Object.hasOwn(claims, claim)) return undefined
  return [claims[claim]].flat().filter((group) => typeof group === 'string')
}

/** Entra sends a pointer in place of a list of more than 200 groups. */
export function isLeftOut({ _claim_names: elsewhere }: Claims, claim: string): boolean {
  return Object.hasOwn(elsewhere ?? {}, claim)
}
