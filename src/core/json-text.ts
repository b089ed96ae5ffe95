import { isJsonObject, type JsonObject } from '../contract/json.ts'

/** Works on JSON as text, because parsing and writing it again would round long numbers. */

const QUOTE = 34
const BACKSLASH = 92
/** Far below the depth at which `JSON.stringify` overflows the stack. */
const MAX_DEPTH = 256

export function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

export function parseObject(json: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return isJsonObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** The index just past the string whose opening quote is at `start`. */
export function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end !== -1; end = json.indexOf('"', end + 1)) {
    let backslashes = 0
    while (json.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return end + 1
  }
  return json.length
}

/** Rewrites each string and number by itself, so that the text stays JSON and the rest keeps every digit. */
export function replaceInTokens(json: string, replace: (text: string) => string): string {
  const token = /"|-?\d[\d.eE+-]*/g
  let rewritten = ''
  let copied = 0
  for (let match = token.exec(json); match; match = token.exec(json)) {
    const isString = match[0] === '"'
    if (isString) token.lastIndex = endOfString(json, match.index)
    const value: string = isString ? JSON.parse(json.slice(match.index, token.lastIndex)) : match[0]
    const replaced = replace(value)
    if (replaced === value) continue
    rewritten += json.slice(copied, match.index) + JSON.stringify(replaced)
    copied = token.lastIndex
  }
  return rewritten + json.slice(copied)
}

export function isTooDeep(json: string): boolean {
  if (json.length <= 2 * MAX_DEPTH) return false
  let depth = 0
  for (let at = 0; at < json.length; at++) {
    const character = json[at]
    if (character === '"') at = endOfString(json, at) - 1
    else if (character === ']' || character === '}') depth--
    else if ((character === '[' || character === '{') && ++depth > MAX_DEPTH) return true
  }
  return false
}

/** Valid JSON has line breaks only between tokens; they would split a line of the log or of a stream. */
export function onOneLine(json: string): string {
  return json.replace(/[\r\n]\s*/g, '')
}

/** The members of an object, each as its own JSON text. */
export function membersOf(json: string): [key: string, json: string][] {
  const members: [string, string][] = []
  let depth = 0
  let key: string | undefined
  let start = 0
  for (let at = 0; at < json.length; at++) {
    if (json.charCodeAt(at) === QUOTE) {
      const end = endOfString(json, at)
      if (depth === 1 && key === undefined) key = JSON.parse(json.slice(at, end)) as string
      at = end - 1
      continue
    }
    const character = json[at]
    if (depth === 1 && character === ':') start = at + 1
    if (depth === 1 && key !== undefined && (character === ',' || character === '}')) {
      members.push([key, json.slice(start, at).trim()])
      key = undefined
    }
    if (character === '{' || character === '[') depth++
    else if (character === '}' || character === ']') depth--
  }
  return members
}

export function objectOf(members: Iterable<[key: string, json: string]>): string {
  return `{${Array.from(members, ([key, json]) => `${JSON.stringify(key)}:${json}`).join(',')}}`
}
