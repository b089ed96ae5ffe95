import { isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json'

/** Sixteen digits, perhaps around a point, or a large exponent: only these can lose something. */
const LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{3}/

/** Numbers that a double would round become `LosslessNumber`s; the rest stay numbers. */
export function parseJson(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text)
  return parse(text, null, (digits) => (isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits)))
}

export function formatJson(value: unknown): string {
  return stringify(value, null, 2) ?? ''
}
