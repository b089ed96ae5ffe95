import { randomUUID } from 'node:crypto'

const MARK = `~${randomUUID()}`
let spliced: string[] | undefined

/** JSON text that `stringify` writes as it stands, so that a 19-digit number keeps its digits. */
export class RawJson {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }

  toJSON(): unknown {
    if (!spliced) return JSON.parse(this.text)
    spliced.push(this.text)
    return MARK
  }
}

/** `JSON.stringify` with room for `RawJson`; Node 20 has no `JSON.rawJSON`. */
export function stringify(value: unknown): string {
  const pieces: string[] = []
  spliced = pieces
  try {
    const text = JSON.stringify(value)
    let whole = ''
    let from = 0
    for (const piece of pieces) {
      const at = text.indexOf(MARK, from)
      whole += text.slice(from, at - 1) + piece
      from = at + MARK.length + 1
    }
    return whole + text.slice(from)
  } finally {
    spliced = undefined
  }
}
