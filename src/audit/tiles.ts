import {
  EMPTY_ROOT,
  followProof,
  HASH_BYTES,
  inclusionProof,
  leftCount,
  nodeHash,
  type RangeHash,
} from './tree.ts'

const TILE_WIDTH = 256

/** Up to 256 neighbouring hashes. Level 0 holds leaf hashes; each level above, the roots of full tiles below. */
export interface Tile {
  level: number
  position: number
  hashes: Buffer
}

export type ReadTile = (level: number, position: number) => Promise<Buffer | undefined>

export interface TreeHead {
  size: number
  root: Buffer
}

/** The stored hashes contradict each other or a checkpoint. */
export class BrokenTree extends Error {}

/** The tree as it is stored: one row for 256 entries, and a few rows for any proof. It caches what it reads. */
export class TiledTree {
  readonly #read: ReadTile
  readonly #tiles = new Map<string, Buffer | undefined>()
  readonly #ranges = new Map<string, Buffer>()

  constructor(read: ReadTile) {
    this.#read = read
  }

  async root(size: number): Promise<Buffer> {
    return size === 0 ? EMPTY_ROOT : this.#rangeHash(0, size)
  }

  leaf(index: number): Promise<Buffer> {
    return this.#run(0, index, 1)
  }

  proof(index: number, size: number): Promise<Buffer[]> {
    return inclusionProof(this.#rangeHash, index, size)
  }

  /** Whether `later` is `earlier` with leaves added. Stored hashes serve as a proof; none is trusted. */
  async extends(later: TreeHead, earlier: TreeHead): Promise<boolean> {
    if (earlier.size === 0) return true
    if (earlier.size > later.size) return false
    const last = earlier.size - 1
    const roots = followProof(await this.leaf(last), last, later.size, await this.proof(last, later.size))
    return roots?.root.equals(later.root) === true && roots.earlierRoot.equals(earlier.root)
  }

  /** The tiles to write so that a tree of `size` leaves gains `leaves`. */
  async grownBy(size: number, leaves: readonly Buffer[]): Promise<Tile[]> {
    const tiles: Tile[] = []
    let added = leaves
    for (let level = 0, count = size; added.length > 0; level++, count = Math.floor(count / TILE_WIDTH)) {
      const kept = count % TILE_WIDTH
      const row = Buffer.concat(kept === 0 ? added : [await this.#run(level, count - kept, kept), ...added])
      const roots = []
      for (let at = 0; at * HASH_BYTES < row.length; at += TILE_WIDTH) {
        const hashes = row.subarray(at * HASH_BYTES, (at + TILE_WIDTH) * HASH_BYTES)
        tiles.push({ level, position: (count - kept + at) / TILE_WIDTH, hashes })
        if (hashes.length === TILE_WIDTH * HASH_BYTES) roots.push(rootOfRun(hashes))
      }
      added = roots
    }
    return tiles
  }

  readonly #rangeHash: RangeHash = async (start, end) => {
    const key = `${start}-${end}`
    const root = this.#ranges.get(key) ?? (await this.#computeRange(start, end))
    this.#ranges.set(key, root)
    return root
  }

  async #computeRange(start: number, end: number): Promise<Buffer> {
    const count = end - start
    const left = leftCount(count)
    if (count > 1 && left * 2 !== count) {
      return nodeHash(await this.#rangeHash(start, start + left), await this.#rangeHash(start + left, end))
    }
    let level = 0
    while (TILE_WIDTH ** (level + 1) <= count) level++
    return rootOfRun(await this.#run(level, start / TILE_WIDTH ** level, count / TILE_WIDTH ** level))
  }

  /** `count` hashes of one tile, from the level's hash number `first`. */
  async #run(level: number, first: number, count: number): Promise<Buffer> {
    const position = Math.floor(first / TILE_WIDTH)
    const key = `${level}/${position}`
    if (!this.#tiles.has(key)) this.#tiles.set(key, await this.#read(level, position))
    const from = (first % TILE_WIDTH) * HASH_BYTES
    const run = this.#tiles.get(key)?.subarray(from, from + count * HASH_BYTES)
    if (run?.length === count * HASH_BYTES) return run
    throw new BrokenTree(`the hashes near entry ${first * TILE_WIDTH ** level + 1} are missing`)
  }
}

/** The root above a run of hashes whose number is a power of two. */
function rootOfRun(hashes: Buffer): Buffer {
  if (hashes.length === HASH_BYTES) return hashes
  const half = hashes.length / 2
  return nodeHash(rootOfRun(hashes.subarray(0, half)), rootOfRun(hashes.subarray(half)))
}
