import { isSafeNumber, parse } from 'lossless-json'

/** A number that a double would round, kept as it was written. */
export class Digits {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }

  /** A browser without `JSON.rawJSON` shows the same digits in quotes. */
  toJSON(): unknown {
    return (JSON as { rawJSON?: (text: string) => unknown }).rawJSON?.(this.text) ?? this.text
  }
}

/** Sixteen digits, perhaps around a point, or a large exponent: only these can lose something. */
const LONG_NUMBER = /[\d.]{16}|\d[eE][+-]?\d{3}/

/** Reads an answer from the gateway, in which a tool's result may hold numbers of any length. */
export function parseJson(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text)
  return parse(text, null, {
    parseNumber: (digits) => (isSafeNumber(digits) ? Number(digits) : new Digits(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  })
}

/** Reads what a person typed. Throws where `JSON.parse` would round a number or drop a repeated key. */
export function parseExactJson(text: string): unknown {
  return parse(text, null, (digits) => {
    if (isSafeNumber(digits)) return Number(digits)
    throw new SyntaxError(`${digits} has too many digits to be sent as a number. Put it in quotes`)
  })
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2)
}
