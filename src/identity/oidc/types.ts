import { z } from 'zod'

/** A sign-in under way. The browser keeps it in a cookie, which ties the provider's answer to that browser. */
export const attemptSchema = z.object({
  state: z.string().min(1),
  nonce: z.string().min(1),
  verifier: z.string().min(1),
  next: z.string(),
})
export type Attempt = z.infer<typeof attemptSchema>

/** The provider's word on a person. */
export interface Vouched {
  subject: string
  /** Verified, in lower case. */
  email: string
  /** Undefined if they were too many to send. */
  groups: string[] | undefined
}
