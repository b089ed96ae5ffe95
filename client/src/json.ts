import { YesonceError } from './errors.ts'
import type { Json, JsonObject } from './types.ts'

const MAY_ROUND = /[\d.]{16}|\d[eE][+-]?\d{3}/
const TOKENS = /\\.|"|-?\d[\d.eE+-]*/g

/** `JSON.parse`, except that a number it would round becomes a string with every digit. */
export function parseExact(text: string): Json {
  if (!MAY_ROUND.test(text)) return JSON.parse(text)
  let inString = false
  return JSON.parse(
    text.replace(TOKENS, (token) => {
      if (token === '"') inString = !inString
      if (inString || token === '"') return token
      return significantDigits(token) === significantDigits(String(Number(token))) ? token : `"${token}"`
    }),
  )
}

function significantDigits(number: string): string {
  const mantissa = number.split(/e/i, 1)[0] as string
  return /[1-9](?:\d*[1-9])?/.exec(mantissa.replace('.', ''))?.[0] ?? ''
}

/** The arguments as the gateway will read them. Refuses numbers that have lost, or would lose, their value. */
export function toArguments(value: unknown): JsonObject {
  const text = JSON.stringify(value, (key, item: unknown) => {
    const inexact = typeof item === 'number' && !(Math.abs(item) <= Number.MAX_SAFE_INTEGER)
    if (!inexact && typeof item !== 'bigint') return item
    throw new YesonceError(
      'invalid_arguments',
      `The argument "${key}" is ${item}, which a JSON number cannot carry exactly. Send it as a string.`,
    )
  })
  if (!text?.startsWith('{')) throw new YesonceError('invalid_arguments', 'Arguments must be an object.')
  return JSON.parse(text)
}

/** Any value as JSON text; one that has none, such as a cycle, as its description. */
export function toJsonText(value: unknown): string {
  try {
    return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item)) ?? 'null'
  } catch {
    return JSON.stringify(String(value))
  }
}

export function toText(value: unknown): string {
  return typeof value === 'string' ? value : toJsonText(value)
}

/** At most `length` characters, with the cut marked and no half of a surrogate pair left behind. */
export function cut(text: string, length: number): string {
  const mark = text.length > length ? `\n[cut: ${text.length - length} more characters]` : ''
  return text.slice(0, length).toWellFormed() + mark
}

export function sameJson(a: unknown, b: unknown): boolean {
  const sorted = (_: string, item: unknown): unknown =>
    typeof item === 'object' && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([x], [y]) => (x < y ? -1 : 1)))
      : item
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted)
}
