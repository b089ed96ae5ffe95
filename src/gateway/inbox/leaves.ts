import type { Json } from '../../contract/json.ts'

export interface Leaf {
  /** Dotted, such as `to.0.email`. */
  path: string
  value: string | number
}

/** A path is repeated for each leaf under it, so a huge key must not be. */
const LONGEST_PATH = 300

/** Every string and number within `value`, in order. With `keys`, each key is a leaf too. */
export function* leavesOf(value: Json | undefined, path = '', keys = false): Generator<Leaf> {
  if (typeof value === 'string' || typeof value === 'number') yield { path, value }
  else if (typeof value === 'object' && value !== null) {
    for (const [key, inner] of Object.entries(value)) {
      const innerPath = (path ? `${path}.${key}` : key).slice(0, LONGEST_PATH)
      if (keys) yield { path: innerPath, value: key }
      yield* leavesOf(inner, innerPath, keys)
    }
  }
}

/** Letters and digits alone, in lower case, so that an IBAN is the same however it is grouped. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]|\p{Default_Ignorable_Code_Point}/gu, '')
    .toLowerCase()
    .replaceAll('ς', 'σ')
}
