import { distance } from 'fastest-levenshtein'

export type Path = readonly PropertyKey[]

/** Something wrong at a place in the configuration. The text gives the cause and, if it can, the fix. */
export interface Problem {
  path: Path
  text: string
}

const MOST_LISTED = 36

/** `tools.refund.rules[0].when` */
export function describePath(path: Path): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('')
}

/** The nearest of `known` if one is near, or else all of them. */
export function suggest(word: string, known: Iterable<string>): string {
  const names = [...known]
  if (names.length === 0) return 'None is defined.'
  const typed = word.toLowerCase().slice(0, 200)
  const best = names
    .map((name) => ({ name, gap: distance(typed, name.toLowerCase()) }))
    .reduce((a, b) => (b.gap < a.gap ? b : a))
  if (best.gap <= Math.max(2, typed.length / 3) && best.gap < typed.length)
    return `Did you mean "${best.name}"?`
  return `Choose from: ${names.slice(0, MOST_LISTED).join(', ')}${names.length > MOST_LISTED ? ', …' : '.'}`
}

export function unknown(what: string, word: string, known: Iterable<string>): string {
  return `Unknown ${what} ${JSON.stringify(word)}. ${suggest(word, known)}`
}

/** Every string in a value, with its path. */
export function* stringsIn(value: unknown, path: Path): Generator<[Path, string]> {
  if (typeof value === 'string') yield [path, value]
  else if (typeof value === 'object' && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      yield* stringsIn(inner, [...path, Array.isArray(value) ? Number(key) : key])
    }
  }
}
