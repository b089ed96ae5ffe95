import type { Secrets } from '../../config/schema.ts'
import { Refusal } from '../objection.ts'

export function includesOrigin(origins: readonly string[], origin: string): boolean {
  return origins.some((listed) => URL.canParse(listed) && new URL(listed).origin === origin)
}

/** Why one of these secrets may not go to `origin`, if that is so. */
export function foreignSecret(names: string[], origin: string, secrets: Secrets): Refusal | undefined {
  const name = names.find((name) => !includesOrigin(secrets.get(name)?.origins ?? [], origin))
  if (name === undefined) return undefined
  return new Refusal(
    'denied',
    `The secret ${name} may not be sent to ${origin}, which is not among its origins.`,
  )
}
