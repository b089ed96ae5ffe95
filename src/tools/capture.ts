import { LONGEST_SPELLING, type Scrub } from './scrub.ts'

const utf8 = new TextDecoder()

export interface Captured {
  text: string
  truncated: boolean
}

/** Collects a tool's output up to a limit, and a little more so that a secret across the cut is recognised. */
export class Capture {
  readonly #limit: number
  readonly #chunks: Buffer[] = []
  #size = 0

  constructor(limit: number) {
    this.#limit = limit
  }

  /** Further output is dropped. */
  get isFull(): boolean {
    return this.#size > this.#limit + LONGEST_SPELLING
  }

  add(chunk: Buffer): void {
    if (this.isFull) return
    this.#chunks.push(chunk)
    this.#size += chunk.length
  }

  read(scrub: Scrub): Captured {
    const bytes = this.#chunks.length === 1 ? this.#chunks[0] : Buffer.concat(this.#chunks)
    const text = scrub(utf8.decode(bytes))
    if (this.#size <= this.#limit) return { text, truncated: false }
    return { text: cut(this.isFull ? text.slice(0, -LONGEST_SPELLING) : text, this.#limit), truncated: true }
  }
}

/** At most `limit` bytes of `text`, ending on a whole character. */
export function cut(text: string, limit: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(limit)).read)
}
