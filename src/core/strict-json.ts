import { isSafeNumber } from 'lossless-json'
import { YesonceError } from '../contract/errors.ts'
import { endOfString, onOneLine } from './json-text.ts'

export interface JsonRules {
  /** Levels of nesting. */
  nesting: number
  /** A top-level member that may hold numbers of any length, such as a tool's result. */
  verbatim?: string | undefined
}

export interface ParsedJson {
  value: unknown
  /** The text of the `verbatim` member, if it is there. */
  verbatim?: string | undefined
}

const NUMBER = /-?[\d.eE+-]+/y
const invalid = (detail: string): YesonceError => new YesonceError('invalid_request', detail)
const excerpt = (text: string): string => (text.length > 60 ? `${text.slice(0, 60)}…` : text)

/**
 * Reads JSON that must mean the same to every reader. `JSON.parse` keeps the last of two equal keys and
 * rounds long numbers without a word, so one more pass refuses those.
 */
export function parseStrictJson(text: string, rules: JsonRules): ParsedJson {
  try {
    // Parsed first, so that the scan meets nothing but JSON.
    return { value: JSON.parse(text), verbatim: scan(text, rules) }
  } catch (error) {
    throw error instanceof SyntaxError ? invalid(`This is not JSON: ${error.message}`) : error
  }
}

function scan(text: string, rules: JsonRules): string | undefined {
  /** The keys seen in each open object; null for an array. */
  const open: (Set<string> | null)[] = []
  let expectsKey = false
  let verbatimFrom = -1
  let verbatim: string | undefined
  for (let at = 0; at < text.length; at++) {
    const char = text[at] as string
    if (char === '"') {
      const end = endOfString(text, at) - 1
      const raw = text.slice(at + 1, end)
      const decoded: string = raw.includes(expectsKey ? '\\' : '\\u') ? JSON.parse(`"${raw}"`) : raw
      if (decoded !== raw && verbatimFrom < 0 && !decoded.isWellFormed()) {
        throw invalid('A string holds half of a surrogate pair. Send whole characters.')
      }
      if (expectsKey && verbatimFrom < 0) {
        addKey(open.at(-1) as Set<string>, decoded)
        if (open.length === 1 && decoded === rules.verbatim) verbatimFrom = text.indexOf(':', end) + 1
      }
      expectsKey = false
      at = end
    } else if (char === '{' || char === '[') {
      expectsKey = char === '{'
      if (open.push(expectsKey ? new Set() : null) > rules.nesting) {
        throw new YesonceError('too_large', `The JSON is nested more than ${rules.nesting} levels deep.`)
      }
    } else if (char === ',' || char === '}' || char === ']') {
      if (open.length === 1 && verbatimFrom >= 0) {
        verbatim = onOneLine(text.slice(verbatimFrom, at)).trim()
        verbatimFrom = -1
      }
      if (char !== ',') open.pop()
      expectsKey = char === ',' && Boolean(open.at(-1))
    } else if (char >= '0' && char <= '9' && verbatimFrom < 0) {
      NUMBER.lastIndex = at
      const number = (NUMBER.exec(text) as RegExpExecArray)[0]
      checkNumber(number)
      at += number.length - 1
    }
  }
  return verbatim
}

function addKey(keys: Set<string>, key: string): void {
  if (keys.has(key)) throw invalid(`The key "${excerpt(key)}" appears twice in one object. Send it once.`)
  if (key === '__proto__') throw invalid('The key "__proto__" is not accepted. Rename it.')
  keys.add(key)
}

function checkNumber(number: string): void {
  const value = Number(number)
  if (number.length < 16 && !/e/i.test(number)) return
  // From 1e21 on a number is written with an exponent, which is no longer the integer that was sent.
  const isLongInteger = value > Number.MAX_SAFE_INTEGER && /^\d+$/.test(number)
  if (isLongInteger || (number !== String(value) && !isSafeNumber(number))) {
    throw invalid(`The number ${excerpt(number)} would lose digits. Send it as a string.`)
  }
}
