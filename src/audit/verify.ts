import { type Checkpoint, VerificationError } from './checkpoint.ts'
import { erasedBy, RESTARTED, type ReadLine, readLine } from './line.ts'
import { Frontier } from './tree.ts'

export interface LogReport {
  /** Entries that the checkpoint vouches for. */
  covered: number
  /** Entries after those, for which nothing vouches. */
  uncovered: number
  erased: number
  /** Where the log admits to a break with the checkpoints of an earlier origin. */
  restarts: number[]
}

/** Takes an export line by line. It holds one hash a level of the tree, and one bit an entry once any is erased. */
export class LogVerifier {
  readonly #tree = new Frontier()
  readonly #latest: Checkpoint
  /** Smallest first. */
  readonly #ahead: Checkpoint[]
  readonly #unexplained = new NumberSet()
  readonly #restarts: number[] = []
  #vouched = 0
  #erased = 0

  /** The checkpoints' signatures must have been checked. */
  constructor(latest: Checkpoint, older: readonly Checkpoint[] = []) {
    const larger = older.find(({ size }) => size > latest.size)
    if (larger) {
      throw new VerificationError(
        `The log shrank: the older checkpoint covers ${larger.size} entries, the newer only ${latest.size}. Or are the two files swapped?`,
      )
    }
    this.#latest = latest
    this.#ahead = [...older, latest].filter(({ size }) => size > 0).sort((a, b) => a.size - b.size)
  }

  /** Returns the entry if the checkpoint covers it. It is not proved until `finish` returns. */
  add(line: string): ReadLine | undefined {
    const seq = this.#tree.size + 1
    const entry = readLine(line, `Entry ${seq}`)
    if (entry.seq !== seq) {
      throw new VerificationError(
        `Entry ${seq} was dropped or moved: entry ${Number(entry.seq)} stands in its place.`,
      )
    }
    this.#tree.append(entry.hash)
    while (this.#ahead[0]?.size === seq) this.#reach(this.#ahead.shift() as Checkpoint)
    if (seq > this.#latest.size) return undefined

    if (entry.erased) {
      this.#erased++
      this.#unexplained.add(seq)
    }
    for (const explained of erasedBy(entry)) this.#unexplained.delete(explained)
    if (entry.type === RESTARTED) this.#restarts.push(seq)
    return entry
  }

  finish(): LogReport {
    const { size } = this.#tree
    const covered = this.#latest.size
    if (size < covered) {
      throw new VerificationError(
        `Entry ${size + 1} is missing: the log was cut short. It has ${size} entries and the checkpoint covers ${covered}.`,
      )
    }
    const unexplained = this.#unexplained.smallest()
    if (unexplained !== undefined) {
      const hint =
        size > covered
          ? ' If it was erased since, `audit export --checkpoint FILE` gives a matching pair.'
          : ''
      throw new VerificationError(
        `Entry ${unexplained} has lost its content, and no entry under the checkpoint says that it was erased.${hint}`,
      )
    }
    return { covered, uncovered: size - covered, erased: this.#erased, restarts: this.#restarts }
  }

  #reach(checkpoint: Checkpoint): void {
    if (!this.#tree.root().equals(checkpoint.root)) {
      const which = checkpoint === this.#latest ? 'the checkpoint' : 'the older checkpoint'
      throw new VerificationError(
        `The log was rewritten: entries ${this.#vouched + 1} to ${checkpoint.size} are not those that ${which} signed.`,
      )
    }
    this.#vouched = checkpoint.size
  }
}

class NumberSet {
  #bits = new Uint8Array(0)

  add(number: number): void {
    const at = Math.floor(number / 8)
    if (at >= this.#bits.length) {
      const grown = new Uint8Array(at * 2 + 1)
      grown.set(this.#bits)
      this.#bits = grown
    }
    this.#bits[at] = (this.#bits[at] as number) | (1 << (number % 8))
  }

  delete(number: number): void {
    const at = Math.floor(number / 8)
    const byte = this.#bits[at]
    if (byte) this.#bits[at] = byte & ~(1 << (number % 8))
  }

  smallest(): number | undefined {
    const at = this.#bits.findIndex((byte) => byte !== 0)
    const byte = this.#bits[at]
    return byte === undefined ? undefined : at * 8 + Math.log2(byte & -byte)
  }
}
