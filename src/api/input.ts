import type { FastifyRequest } from 'fastify'
import type { z } from 'zod'
import { YesonceError } from '../contract/errors.ts'
import { type ParsedJson, parseStrictJson } from '../core/strict-json.ts'
import type { Gateway } from '../gateway/gateway.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Bodies reach routes as bytes, whatever their media type. An empty one is `{}`. */
export function readJson({ loaded }: Gateway, request: FastifyRequest, verbatim?: string): ParsedJson {
  const bytes = request.body as Buffer | undefined
  if (!bytes?.length) return { value: {} }
  let text: string
  try {
    text = utf8.decode(bytes)
  } catch {
    throw new YesonceError('invalid_request', 'The body is not UTF-8. Send it in that encoding.')
  }
  return parseStrictJson(text, { nesting: loaded.config.limits.nesting, verbatim })
}

export function validate<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.length > 0 ? `${path.join('.')}: ` : ''}${message.slice(0, 300)}`)
  throw new YesonceError('invalid_request', `${what} is not valid. ${faults.join('. ')}.`)
}

/** The header's value is a quoted string by the draft, and bare in practice. */
export function idempotencyKey(request: FastifyRequest): string | undefined {
  const header = request.headers['idempotency-key'] as string | undefined
  if (header === undefined) return undefined
  const key = header.replace(/^"(.*)"$/, '$1')
  if (key.length > 0 && key.length <= 512) return key
  throw new YesonceError('invalid_request', 'An Idempotency-Key has 1 to 512 characters.')
}
