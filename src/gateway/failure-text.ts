import type { Secrets } from '../config/schema.ts'
import { scrubberOf } from '../tools/scrub.ts'

/** An error's words on one line, without a secret in any of its usual encodings. */
export function failureText(error: unknown, secrets: Secrets): string {
  const { message, code } = error as NodeJS.ErrnoException
  return scrubberOf(secrets)(message || code || 'Unknown error').replace(/\p{C}+/gu, ' ')
}
