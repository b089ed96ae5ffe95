import qs from 'qs'
import { HEADER_VALUE } from '../../config/check-calls.ts'
import type { Json } from '../../contract/json.ts'
import { Refusal } from '../objection.ts'

export function encodeComponent(value: string, path: string): string {
  if (!value.isWellFormed()) throw new Refusal('invalid', `The argument "${path}" is not valid Unicode.`)
  return encodeURIComponent(value)
}

/** Some servers decode `%2F`, or drop `;x`, before they resolve dots. `path` is not encoded. */
export function hasDotSegment(path: string): boolean {
  return /(?:^|[/\\])\.\.?(?:[/\\;]|$)/.test(path)
}

/** Rails, Laravel and others take the method from this field. PHP also reads `.method` as `_method`. */
export function refuseMethodOverride(fields: Iterable<string>): void {
  for (const field of fields) {
    if (!/^ *[_.[]method(?:\[|$)/i.test(field)) continue
    throw new Refusal('invalid', `"${field}" could change the request's method. Leave it out.`)
  }
}

export function encodeSegment(value: string, path: string): string {
  if (value === '' || hasDotSegment(value)) {
    throw new Refusal(
      'invalid',
      `The argument "${path}" goes into the URL's path, so it cannot be empty or have "." or ".." between slashes.`,
    )
  }
  return encodeComponent(value, path)
}

export function encodeHeader(value: string, path: string): string {
  if (HEADER_VALUE.test(value)) return value
  throw new Refusal('invalid', `The argument "${path}" goes into a header, so it must be one line of ASCII.`)
}

/** The key `a[b]` would reach the server as the field `b` of `a`, where no rule on `args.a.b` sees it. */
function refuseBrackets(value: Json): void {
  if (typeof value !== 'object' || value === null) return
  for (const [key, member] of Object.entries(value)) {
    if (key === '' || /[[\]]/.test(key)) {
      throw new Refusal(
        'invalid',
        `The key ${JSON.stringify(key)} is empty or has brackets. Send a nested object or a list instead.`,
      )
    }
    refuseBrackets(member)
  }
}

/** `form` numbers a list's items as Stripe does (`a[0]=x`); otherwise plain lists repeat the key (`a=x&a=y`). */
export function encodePairs(fields: Record<string, Json>, encoding: 'json' | 'form'): string {
  refuseBrackets(fields)
  const pairs = Object.entries(fields).map(([key, value]) => {
    const isPlainList = Array.isArray(value) && value.every((item) => typeof item !== 'object')
    const arrayFormat = encoding === 'json' && isPlainList ? 'repeat' : 'indices'
    return qs.stringify({ [key]: value }, { arrayFormat })
  })
  return pairs.filter(Boolean).join('&')
}
