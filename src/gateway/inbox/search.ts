import { randomInt } from 'node:crypto'
import { type Character, characterOf, LONGEST_FOLD } from './leaves.ts'
import type { Pace } from './pace.ts'

export interface Place {
  start: number
  end: number
}

/** Real text needs two or three steps a character. */
const STEPS_PER_CHARACTER = 8
const SPARE_STEPS = 100_000
/** The clock is read once in this many characters or steps. */
const STRIDE = 8192

const SEED = randomInt(2 ** 31)
const PREFIX = 1
const WHOLE = 2

function extended(hash: number, code: number): number {
  const mixed = Math.imul(hash ^ code, 0x9e3779b1)
  return mixed ^ (mixed >>> 15)
}

/** A text in folded form, filled piece by piece. Both arrays go by position in `units`, and hold 0 within a word. */
class Words {
  readonly units: Uint16Array
  /** One more than where the word that starts here starts in the original. */
  readonly starts: Int32Array
  /** Where the word that ends here ends in the original. */
  readonly ends: Int32Array
  length = 0
  #kind: Character['kind'] = 'gap'

  constructor(characters: number) {
    const room = characters * LONGEST_FOLD + 1
    this.units = new Uint16Array(room)
    this.starts = new Int32Array(room)
    this.ends = new Int32Array(room)
  }

  /** Returns where to go on. */
  add(text: string, from: number): number {
    let at = from
    while (at < text.length && at < from + STRIDE) {
      const start = at
      const code = text.codePointAt(at) as number
      at += code > 0xffff ? 2 : 1
      const { kind, folded } = characterOf(code)
      if (kind === 'letter' || kind === 'digit' || kind === 'alone') {
        if (kind === this.#kind && kind !== 'alone') this.ends[this.length] = 0
        else this.starts[this.length] = start + 1
        for (let unit = 0; unit < folded.length; unit++) this.units[this.length++] = folded.charCodeAt(unit)
      }
      if (kind !== 'accent') this.#kind = kind
      if (this.#kind !== 'gap') this.ends[this.length] = at
    }
    return at
  }
}

/** Looks for many folded needles at once. A needle that is deleted from the map is no longer found. */
export class Finder<Item> {
  readonly #needles: ReadonlyMap<string, Item>
  readonly #pace: Pace
  /** By hash: whether a needle may begin with this text, or be it. Only the map is proof. */
  readonly #sieve: Uint8Array

  private constructor(needles: ReadonlyMap<string, Item>, pace: Pace) {
    let characters = 1024
    for (const needle of needles.keys()) characters += needle.length
    this.#needles = needles
    this.#pace = pace
    this.#sieve = new Uint8Array(2 ** Math.ceil(Math.log2(2 * characters)))
  }

  static async of<Item>(needles: ReadonlyMap<string, Item>, pace: Pace): Promise<Finder<Item>> {
    const finder = new Finder(needles, pace)
    for (const needle of needles.keys()) {
      finder.#learn(needle)
      if (pace.isUp) await pace.rest()
    }
    return finder
  }

  #learn(needle: string): void {
    const sieve = this.#sieve
    for (let at = 0, hash = SEED; at < needle.length; at++) {
      hash = extended(hash, needle.charCodeAt(at))
      const slot = hash & (sieve.length - 1)
      sieve[slot] = (sieve[slot] as number) | PREFIX | (at === needle.length - 1 ? WHOLE : 0)
    }
  }

  /**
   * Calls `found` wherever a needle spans whole words of `text`, whatever stands between those words. Returns
   * false if text built to be slow used up the budget that keeps this linear.
   */
  async search(text: string, found: (needle: string, item: Item, place: Place) => void): Promise<boolean> {
    if (this.#needles.size === 0) return true
    const pace = this.#pace
    const words = new Words(text.length)
    for (let at = 0; at < text.length; at = words.add(text, at)) if (pace.isUp) await pace.rest()
    const folded = Buffer.from(words.units.buffer, 0, 2 * words.length).toString('utf16le')
    const budget = SPARE_STEPS + STEPS_PER_CHARACTER * words.length
    for (let start = 0, steps = 0, checked = 0; start < words.length; start++) {
      if (words.starts[start] !== 0) steps += this.#tryAt(words, folded, start, found)
      if (steps - checked < STRIDE) continue
      if (this.#needles.size === 0) return true
      if (steps > budget) return false
      checked = steps
      if (pace.isUp) await pace.rest()
    }
    return true
  }

  /** Returns the steps that it took. */
  #tryAt(
    { units, starts, ends, length }: Words,
    folded: string,
    start: number,
    found: (needle: string, item: Item, place: Place) => void,
  ): number {
    const sieve = this.#sieve
    let steps = 0
    for (let end = start + 1, hash = SEED; end <= length; end++) {
      steps++
      hash = extended(hash, units[end - 1] as number)
      const hint = sieve[hash & (sieve.length - 1)] as number
      if (hint === 0) break
      if (!(hint & WHOLE) || ends[end] === 0) continue
      steps += (end - start) >>> 3
      const needle = folded.slice(start, end)
      const item = this.#needles.get(needle)
      if (item !== undefined)
        found(needle, item, { start: (starts[start] as number) - 1, end: ends[end] as number })
    }
    return steps
  }
}
