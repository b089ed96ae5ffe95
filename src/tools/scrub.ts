import type { Secrets } from '../config/schema.ts'
import { isJson, replaceInTokens } from '../core/json-text.ts'

export type Scrub = (text: string) => string

/** A longer secret, such as a private key, is looked for in pieces of at most this many characters. */
const PIECE = 128
/** Shorter runs of base64 or hex turn up by chance. */
const SHORTEST_ENCODED = 6
/** A shorter line of a secret of several lines, such as a lone brace, gives nothing away. */
const SHORTEST_LINE = 16
/** No spelling of a piece is longer. Text that was cut may end in this much of an unrecognised secret. */
export const LONGEST_SPELLING = PIECE * 32

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }
const LETTER_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' }
/** JSON inside JSON inside JSON. */
const BACKSLASHES = '\\\\{1,7}'

function hexInAnyCase(code: number, digits: number): string {
  const hex = code.toString(16).padStart(digits, '0')
  return hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)
}

/** Encoders disagree on which characters they escape, so each character may be spelt in any of the ways. */
function spellingsOf(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character
  const units = character.split('').map((unit) => unit.charCodeAt(0))
  const codePoint = character.codePointAt(0) as number
  const literal = units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('')
  const spellings = [
    [...Buffer.from(character)].map((byte) => `%(?:25)?${hexInAnyCase(byte, 2)}`).join(''),
    units.map((unit) => `${BACKSLASHES}u${hexInAnyCase(unit, 4)}`).join(''),
    `&#0{0,3}${codePoint};`,
    `&#[xX]0{0,3}${hexInAnyCase(codePoint, 1)};`,
  ]
  if (character in ENTITIES) spellings.push(`&${ENTITIES[character]};`)
  if (character in LETTER_ESCAPES) spellings.push(BACKSLASHES + LETTER_ESCAPES[character])
  if ('"\'/\\'.includes(character)) spellings.push(BACKSLASHES + literal)
  if (character === ' ') spellings.push('\\+')
  return `(?:${[...spellings, literal].join('|')})`
}

/** Inside a longer text, as in basic auth, a value has three base64 forms, by where it starts. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  )
}

function patternOf(piece: string): RegExp {
  const bytes = Buffer.from(piece)
  const base64 = [bytes.toString('base64'), ...base64Forms(bytes)]
  const urlSafe = base64.map((form) => form.replaceAll('+', '-').replaceAll('/', '_'))
  const hex = bytes.toString('hex')
  const encoded = [...base64, ...urlSafe, hex, hex.toUpperCase()].filter(
    (form) => form.length >= SHORTEST_ENCODED,
  )
  const forms = [...new Set([piece, ...encoded])]
  const spelt = forms.map((form) => [...form].map(spellingsOf).join('')).join('|')
  // In a long run of backslashes, every escape would be tried at every place.
  const guard = piece.startsWith('\\') ? '' : '(?!\\\\{8})'
  return new RegExp(`${guard}(?:${spelt})`, 'g')
}

function piecesOf(value: string): string[] {
  const characters = [...value]
  const count = Math.ceil(characters.length / PIECE)
  const boundary = (index: number): number => Math.round((index * characters.length) / count)
  const pieces = Array.from({ length: count }, (_, index) =>
    characters.slice(boundary(index), boundary(index + 1)).join(''),
  )
  // Logs are scrubbed a line at a time, and a header loses the blanks around its value.
  const lines = value.split(/[\r\n]/).map((line) => line.trim())
  const parts = lines.filter((line) => line !== value && (lines.length === 1 || line.length >= SHORTEST_LINE))
  return [...pieces, ...parts.flatMap(piecesOf)]
}

function compile(secrets: Secrets): Scrub {
  const patterns = [...secrets]
    .flatMap(([name, { value }]) => piecesOf(value).map((piece) => ({ piece, mark: `[secret:${name}]` })))
    // One secret may contain another.
    .sort((a, b) => b.piece.length - a.piece.length)
    .map(({ piece, mark }) => ({ pattern: patternOf(piece), mark }))
  const replace: Scrub = (text) =>
    patterns.reduce((rest, { pattern, mark }) => rest.replace(pattern, mark), text)

  return (text) => {
    const replaced = replace(text)
    if (replaced === text || isJson(replaced) || !isJson(text)) return replaced
    const byToken = replaceInTokens(text, replace)
    // A secret that is itself JSON spans several tokens.
    return byToken === text ? JSON.stringify(replaced) : byToken
  }
}

const scrubbers = new WeakMap<Secrets, Scrub>()

/** Replaces each secret, plain or in its usual encodings, with `[secret:NAME]`. JSON text stays JSON text. */
export function scrubberOf(secrets: Secrets): Scrub {
  const scrub = scrubbers.get(secrets) ?? compile(secrets)
  scrubbers.set(secrets, scrub)
  return scrub
}
