import { z } from 'zod'
import { identifier } from './actions.ts'
import { jsonObject, timestamp } from './fields.ts'

const secret = z.string().min(1).max(200)
const base64url = z.string().regex(/^[\w-]{1,16000}$/, 'Expected base64url')
const credentialId = z.string().regex(/^[\w-]{1,1364}$/, 'Expected base64url')

/** `GET /v1/sign-in`, for anyone: the ways in, besides an invitation. */
export const signInMethodsSchema = z.object({
  /** Where people reach the gateway. Passkeys and single sign-on work only on a page of this origin. */
  origin: z.string(),
  /** False if browsers allow none at `origin`. */
  passkey: z.boolean(),
  email: z.boolean(),
  /** Link to `GET /v1/sign-in/oidc?next=PATH`. It ends at PATH, or at `/sign-in?error=` an `OidcRefusal`. */
  oidc: z.object({ label: z.string() }).nullable(),
})
export type SignInMethods = z.infer<typeof signInMethodsSchema>

export const oidcStartQuerySchema = z.strictObject({ next: z.string().max(1000).optional() })

/** `GET /v1/me`; 401 when signed out. `POST /v1/sign-out` takes `signOutSchema`. */
export const meSchema = z.object({
  name: z.string(),
  email: z.string().nullable(),
  roles: z.array(z.string()),
  suspended: z.boolean(),
  /** Whether one of their passkeys may approve. */
  can_sign_approvals: z.boolean(),
})
export type Me = z.infer<typeof meSchema>

export const signOutSchema = z.strictObject({ everywhere: z.boolean().optional() })

/** `POST /v1/sign-in/link`. A link is `/sign-in#TOKEN`, so fetching it tells the gateway nothing. */
export const linkSignInSchema = z.strictObject({ token: secret })

/** `POST /v1/sign-in/email`. The answer is `{}`, whoever the address belongs to. */
export const emailSignInSchema = z.strictObject({ email: z.string().trim().pipe(z.email().max(254)) })

/** Each `…/options` route answers with the JSON form of the options for a WebAuthn ceremony. */
export const passkeyOptionsSchema = jsonObject

export const assertionSchema = z.object({
  id: credentialId,
  response: z.object({ clientDataJSON: base64url, authenticatorData: base64url, signature: base64url }),
})
export type Assertion = z.infer<typeof assertionSchema>

/**
 * `POST /v1/sign-in/passkey`, after `POST /v1/sign-in/passkey/options`.
 * `POST /v1/passkeys/vouch`, after `POST /v1/passkeys/vouch/options`; it answers with an `Enrolment`.
 */
export const assertedSchema = z.strictObject({ assertion: assertionSchema })

/** Lets its holder add one passkey that may approve, for 15 minutes. It is kept out of cookies and storage. */
export const enrolmentSchema = z.object({ enrolment: z.string() })
export type Enrolment = z.infer<typeof enrolmentSchema>

/** The answer to a sign-in, beside the cookie. Only an operator's invitation brings an enrolment. */
export const signedInSchema = z.object({ me: meSchema, enrolment: z.string().nullable() })
export type SignedIn = z.infer<typeof signedInSchema>

/**
 * `POST /v1/passkeys/options`. Without an enrolment the passkey will only sign in, and the session must be
 * under 15 minutes old.
 */
export const enrolmentRequestSchema = z.strictObject({ enrolment: secret.optional() })

/** `POST /v1/passkeys`, with the same enrolment. It answers with the `Passkey`. */
export const newPasskeySchema = enrolmentRequestSchema.extend({
  label: identifier.default('Passkey'),
  credential: z.object({
    id: credentialId,
    response: z.object({
      clientDataJSON: base64url,
      attestationObject: base64url,
      transports: z
        .array(z.string().regex(/^[\w-]{1,32}$/))
        .max(10)
        .optional(),
    }),
  }),
})
export type NewPasskey = z.infer<typeof newPasskeySchema>

export const passkeySchema = z.object({
  passkey_id: z.string(),
  person: z.string(),
  label: z.string(),
  may_approve: z.boolean(),
  created_at: timestamp,
  last_used_at: timestamp.nullable(),
})
export type Passkey = z.infer<typeof passkeySchema>

/** `GET /v1/passkeys`, the caller's own. `DELETE /v1/passkeys/:id` removes one. */
export const passkeyListSchema = z.object({ passkeys: z.array(passkeySchema) })
export type PasskeyList = z.infer<typeof passkeyListSchema>

/** `POST /v1/actions/:id/passkey/options`. The assertion then goes in the approval, as `passkey`. */
export const approvalOptionsRequestSchema = z.strictObject({ digest: identifier })
