import { hash } from 'node:crypto'

// The Merkle tree of RFC 6962. Sizes may pass 2^32, so there are no bit operations on them.

export const HASH_BYTES = 32
/** 0x01, then the two children. */
const nodeInput = Buffer.alloc(1 + 2 * HASH_BYTES, 1)

/** The root of the leaves from `start` up to, but not including, `end`. */
export type RangeHash = (start: number, end: number) => Promise<Buffer>

/** By way of a string, because that makes a pooled buffer, at half the cost of asking for one. */
function digest(input: string | Buffer): Buffer {
  return Buffer.from(hash('sha256', input, 'binary'), 'binary')
}

export const EMPTY_ROOT: Buffer = digest('')

export function leafHash(leaf: string): Buffer {
  return digest(`\0${leaf}`)
}

export function nodeHash(left: Buffer, right: Buffer): Buffer {
  nodeInput.set(left, 1)
  nodeInput.set(right, 1 + HASH_BYTES)
  return digest(nodeInput)
}

/** The largest power of two below `count`: how many leaves go to the left. */
export function leftCount(count: number): number {
  let left = 1
  while (left * 2 < count) left *= 2
  return left
}

/** A growing tree that keeps only its right edge: one hash for each 1 in its size. */
export class Frontier {
  size = 0
  readonly #edge: Buffer[] = []

  append(leaf: Buffer): void {
    let top = leaf
    for (let rest = this.size++; rest % 2 === 1; rest = (rest - 1) / 2) {
      top = nodeHash(this.#edge.pop() as Buffer, top)
    }
    this.#edge.push(top)
  }

  root(): Buffer {
    return this.size === 0 ? EMPTY_ROOT : this.#edge.reduceRight((right, left) => nodeHash(left, right))
  }
}

/** The siblings on the way from a leaf to the root, lowest first. */
function siblings(index: number, size: number): { start: number; end: number }[] {
  const ranges = []
  for (let start = 0, end = size; end - start > 1; ) {
    const middle = start + leftCount(end - start)
    if (index < middle) {
      ranges.push({ start: middle, end })
      end = middle
    } else {
      ranges.push({ start, end: middle })
      start = middle
    }
  }
  return ranges.reverse()
}

export async function inclusionProof(rangeHash: RangeHash, index: number, size: number): Promise<Buffer[]> {
  const proof = []
  for (const { start, end } of siblings(index, size)) proof.push(await rangeHash(start, end))
  return proof
}

/**
 * Where an inclusion proof leads: the root of the whole tree, and the root that it had when this leaf was
 * its last. Both are made of the same hashes, so together they prove that the tree only grew in between.
 */
export function followProof(
  leaf: Buffer,
  index: number,
  size: number,
  proof: readonly Buffer[],
): { root: Buffer; earlierRoot: Buffer } | undefined {
  const path = siblings(index, size)
  if (index < 0 || index >= size || path.length !== proof.length) return undefined
  let root = leaf
  let earlierRoot = leaf
  for (const [step, { start }] of path.entries()) {
    const sibling = proof[step] as Buffer
    if (sibling.length !== HASH_BYTES) return undefined
    if (start > index) root = nodeHash(root, sibling)
    else [root, earlierRoot] = [nodeHash(sibling, root), nodeHash(sibling, earlierRoot)]
  }
  return { root, earlierRoot }
}
