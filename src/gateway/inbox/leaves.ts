import type { Json } from '../../contract/json.ts'
import { endOfString } from '../../core/json-text.ts'

export interface Leaf {
  /** Dotted, such as `to.0.email`. */
  path: string
  value: string | number
}

/** A path is repeated for each leaf under it, so a huge key must not be. */
const LONGEST_PATH = 300

function pathTo(parent: string, key: string | number): string {
  const path = parent ? `${parent}.${key}` : String(key)
  return path.length > LONGEST_PATH ? path.slice(0, LONGEST_PATH) : path
}

/** Every string and number within `value`, in order. With `keys`, each object's keys are leaves too. */
export function* leavesOf(value: Json | undefined, path = '', keys = false): Generator<Leaf> {
  // Nested generators would pass each leaf up through every level.
  const open: { path: string; names: string[] | undefined; values: Json[]; next: number }[] = []
  for (;;) {
    if (typeof value === 'string' || typeof value === 'number') yield { path, value }
    else if (Array.isArray(value)) open.push({ path, names: undefined, values: value, next: 0 })
    else if (typeof value === 'object' && value !== null)
      open.push({ path, names: Object.keys(value), values: Object.values(value), next: 0 })
    let parent = open.at(-1)
    while (parent && parent.next === parent.values.length) {
      open.pop()
      parent = open.at(-1)
    }
    if (!parent) return
    const name = parent.names?.[parent.next]
    path = pathTo(parent.path, name ?? parent.next)
    value = parent.values[parent.next++]
    if (keys && name !== undefined) yield { path, value: name }
  }
}

/**
 * The same of JSON text, read only as far as asked. Numbers keep every digit, and a repeated key or
 * `__proto__` hides nothing that the agent could read.
 */
export function* leavesOfText(json: string): Generator<Leaf> {
  const token = /["[\]{},]|-?\d[\d.eE+-]*/g
  /** `key` is an array's index, an object's key, or undefined while an object's key is due. */
  const open: { path: string; key: string | number | undefined }[] = []
  for (let match = token.exec(json); match; match = token.exec(json)) {
    let [value] = match
    const parent = open.at(-1)
    if (value === ']' || value === '}') open.pop()
    else if (value === ',' && parent) parent.key = typeof parent.key === 'number' ? parent.key + 1 : undefined
    else {
      const path = parent?.key === undefined ? '' : pathTo(parent.path, parent.key)
      if (value === '[' || value === '{') {
        open.push({ path, key: value === '[' ? 0 : undefined })
        continue
      }
      if (value === '"') {
        token.lastIndex = endOfString(json, match.index)
        value = JSON.parse(json.slice(match.index, token.lastIndex)) as string
      }
      if (parent && parent.key === undefined) parent.key = value
      else yield { path, value }
    }
  }
}

export interface Character {
  /** Letters and digits run on into words, with their accents. One that is `alone` is a word by itself. */
  kind: 'letter' | 'digit' | 'alone' | 'accent' | 'gap'
  folded: string
}

/** One ligature can stand for eighteen letters. */
export const LONGEST_FOLD = 4
const MOST_REMEMBERED = 65_536
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u

function describe(code: number): Character {
  const text = String.fromCodePoint(code)
  const folded = text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]|\p{Default_Ignorable_Code_Point}/gu, '')
    .toLowerCase()
    .replace('ς', 'σ')
    .slice(0, LONGEST_FOLD)
  if (folded === '') return { kind: /\p{M}/u.test(text) ? 'accent' : 'gap', folded }
  if (/\p{N}/u.test(text)) return { kind: 'digit', folded }
  return { kind: /\p{L}/u.test(text) && !UNSPACED.test(text) ? 'letter' : 'alone', folded }
}

const ASCII = Array.from({ length: 128 }, (_, code) => describe(code))
const remembered = new Map<number, Character>()

export function characterOf(code: number): Character {
  let character = code < ASCII.length ? ASCII[code] : remembered.get(code)
  if (character) return character
  if (remembered.size === MOST_REMEMBERED) remembered.clear()
  character = describe(code)
  remembered.set(code, character)
  return character
}

/**
 * Letters and digits alone, in lower case, so that an IBAN is the same however it is grouped. It goes by single
 * characters, since normalising a stack of accents takes quadratic time.
 */
export function fold(text: string): string {
  if (/^[a-z\d]*$/.test(text)) return text
  if (/^[ -~]*$/.test(text)) return text.replace(/[^A-Za-z\d]+/g, '').toLowerCase()
  const pieces: string[] = []
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number
    if (code > 0xffff) at++
    pieces.push(characterOf(code).folded)
  }
  return pieces.join('')
}
