import ipaddr from 'ipaddr.js'
import { z } from 'zod'
import { name, positiveDuration } from './values.ts'

const network = z
  .string()
  .refine(
    (text) => ipaddr.isValid(text) || ipaddr.isValidCIDR(text),
    'Expected an address or a range, such as 10.0.0.0/8',
  )

const issuer = z
  .string()
  .refine(
    (text) =>
      /^(https:\/\/[^/?#@]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/[^?#]*)?$/i.test(text) &&
      URL.canParse(text),
    "Expected the provider's https address, such as https://example.okta.com",
  )
  .refine((text) => !text.includes('/.well-known/'), 'Give the issuer alone, without /.well-known/…')
  .refine(
    (text) => !/\/\/login\.microsoftonline\.com\/(common|organizations|consumers)\b/i.test(text),
    "This issuer speaks for everybody's directory. Use yours: https://login.microsoftonline.com/TENANT_ID/v2.0",
  )

const oidc = z.strictObject({
  issuer,
  client_id: z.string().min(1),
  client_secret: z.string().regex(/^secret:[\w-]+$/, 'Expected secret:NAME, with NAME listed under secrets'),
  /** How the secret goes to the token endpoint. */
  client_auth: z.enum(['post', 'basic']).default('post'),
  /** The provider's name on the sign-in button. */
  label: z.string().min(1).default('single sign-on'),
  /** Asked for besides `openid` and `email`. */
  scopes: z.array(z.string().regex(/^\S+$/, 'Expected one scope, without spaces')).optional(),
  groups_claim: z.string().min(1).default('groups'),
  /** The roles that each group gives to people whom the file does not list. */
  roles: z.record(z.string(), z.array(name)).default({}),
  /** How long such a person counts after signing in. */
  member_for: positiveDuration.prefault('7d'),
})
export type OidcSettings = z.infer<typeof oidc>

export const identitySettings = {
  sign_in: z
    .strictObject({
      session: positiveDuration.prefault('12h'),
      invitation: positiveDuration.prefault('24h'),
      /** Links by email, given an email channel. On by default, unless there is `oidc`. */
      email: z.boolean().optional(),
      /** Whose X-Forwarded-For is believed. */
      trusted_proxies: z.array(network).default(['127.0.0.0/8', '::1']),
    })
    .prefault({}),
  oidc: oidc.optional(),
}
