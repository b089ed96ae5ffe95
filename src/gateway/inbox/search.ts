import { fold } from './leaves.ts'

export interface Place {
  start: number
  end: number
}

/** Scripts that use no spaces count each character as a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`
const WORD = new RegExp(
  String.raw`[${UNSPACED}]|\p{N}{1,4096}|(?:(?![${UNSPACED}])\p{L}\p{M}{0,8}){1,4096}`,
  'gu',
)
/** Real text needs one or two steps a character. */
const STEPS_PER_CHARACTER = 8
const SPARE_STEPS = 100_000

interface Words {
  folded: string
  /** Each word's first position in `folded`, and in the original. */
  starts: number[]
  origins: number[]
  /** By position in `folded`: where the word that ends there ends in the original. */
  ends: Map<number, number>
}

function wordsOf(text: string): Words {
  const words: Words = { folded: '', starts: [], origins: [], ends: new Map() }
  for (const { 0: word, index } of text.matchAll(WORD)) {
    words.starts.push(words.folded.length)
    words.origins.push(index)
    words.folded += /^\w+$/.test(word) ? word.toLowerCase() : fold(word)
    words.ends.set(words.folded.length, index + word.length)
  }
  return words
}

/** The first of `needles[low..high)` whose character at `depth` is at least `code`. */
function bisect(needles: readonly string[], low: number, high: number, depth: number, code: number): number {
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((needles[middle] as string).charCodeAt(depth) < code) low = middle + 1
    else high = middle
  }
  return low
}

/**
 * Calls `found` wherever a needle spans whole words of `text`, whatever stands between those words.
 * `needles` are folded, distinct and sorted, which lets the list serve as a trie. Returns false if text
 * built to be slow used up the budget that keeps this linear.
 */
export function search(
  text: string,
  needles: readonly string[],
  found: (needle: string, place: Place) => void,
): boolean {
  if (needles.length === 0) return true
  const { folded, starts, origins, ends } = wordsOf(text)
  let budget = SPARE_STEPS + STEPS_PER_CHARACTER * folded.length
  for (const [word, start] of starts.entries()) {
    let low = 0
    let high = needles.length
    for (let depth = 0; low < high && start + depth < folded.length; depth++) {
      if (budget-- === 0) return false
      const code = folded.charCodeAt(start + depth)
      low = bisect(needles, low, high, depth, code)
      high = bisect(needles, low, high, depth, code + 1)
      if (low === high || needles[low]?.length !== depth + 1) continue
      const end = ends.get(start + depth + 1)
      if (end) found(needles[low] as string, { start: origins[word] as number, end })
      low++
    }
  }
  return true
}
