import { createHash } from 'node:crypto'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { BrokenTree, TiledTree } from './tiles.ts'
import { Frontier, followProof, leafHash } from './tree.ts'

// RFC 6962, section 2.1, word for word and sharing nothing with the real tree.
const sha = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest()
const split = (n) => 2 ** ((n - 1).toString(2).length - 1)
function MTH(D) {
  if (D.length === 0) return sha()
  if (D.length === 1) return sha(Buffer.of(0), Buffer.from(D[0]))
  const k = split(D.length)
  return sha(Buffer.of(1), MTH(D.slice(0, k)), MTH(D.slice(k)))
}
function PATH(m, D) {
  if (D.length === 1) return []
  const k = split(D.length)
  return m < k
    ? [...PATH(m, D.slice(0, k)), MTH(D.slice(k))]
    : [...PATH(m - k, D.slice(k)), MTH(D.slice(0, k))]
}

const leavesUpTo = (count) => Array.from({ length: count }, (_, index) => `leaf é ${index}`)

async function stored(leaves, steps = [leaves.length]) {
  const tiles = new Map()
  const tree = () => new TiledTree(async (level, position) => tiles.get(`${level}/${position}`))
  for (let size = 0, turn = 0; size < leaves.length; turn++) {
    const slice = leaves.slice(size, size + steps[turn % steps.length])
    for (const tile of await tree().grownBy(size, slice.map(leafHash))) {
      tiles.set(`${tile.level}/${tile.position}`, Buffer.from(tile.hashes))
    }
    size += slice.length
  }
  return { tiles, tree }
}

test('the streaming tree has the root of the RFC at every size', () => {
  const frontier = new Frontier()
  const leaves = leavesUpTo(70)
  for (const [size, leaf] of leaves.entries()) {
    expect(frontier.root()).toEqual(MTH(leaves.slice(0, size)))
    frontier.append(leafHash(leaf))
  }
})

test('stored tiles give the roots and proofs of the RFC, however they grew', async () => {
  const leaves = leavesUpTo(800)
  const steps = fc.array(fc.integer({ min: 1, max: 600 }), { minLength: 1 })
  await fc.assert(
    fc.asyncProperty(steps, fc.integer({ min: 1, max: 800 }), fc.nat(), async (steps, size, pick) => {
      const tree = (await stored(leaves, steps)).tree()
      const index = pick % size
      const D = leaves.slice(0, size)
      const proof = await tree.proof(index, size)
      expect(await tree.root(size)).toEqual(MTH(D))
      expect(proof).toEqual(PATH(index, D))
      expect(followProof(leafHash(D[index]), index, size, proof)).toEqual({
        root: MTH(D),
        earlierRoot: MTH(D.slice(0, index + 1)),
      })
    }),
    {
      seed: 1,
      numRuns: 25,
      examples: [
        [[1], 256, 255],
        [[256], 257, 256],
        [[255], 512, 0],
        [[3], 1, 0],
      ],
    },
  )
}, 60_000)

test('a third level of tiles agrees too', async () => {
  const leaves = leavesUpTo(65_536 + 300)
  const { tiles, tree } = await stored(leaves, [1000])
  expect(await tree().root(leaves.length)).toEqual(MTH(leaves))
  expect(tiles.size).toBe(258 + 2 + 1)
}, 60_000)

test('a proof holds for one leaf at one place', () => {
  const D = leavesUpTo(11)
  const rootFrom = (leaf, index, proof) => followProof(leafHash(leaf), index, 11, proof)?.root
  expect(rootFrom(D[4], 4, PATH(4, D))).toEqual(MTH(D))
  expect(rootFrom(D[5], 4, PATH(4, D))).not.toEqual(MTH(D))
  expect(rootFrom(D[4], 5, PATH(4, D))).not.toEqual(MTH(D))
  expect(rootFrom(D[4], 4, PATH(4, D).slice(1))).toBeUndefined()
  expect(rootFrom(D[10], 11, PATH(10, D))).toBeUndefined()
})

test('growth is told from a rewrite, even when only the upper tiles are forged', async () => {
  const leaves = leavesUpTo(600)
  const earlier = { size: 100, root: MTH(leaves.slice(0, 100)) }
  const grew = async (tree) => tree.extends({ size: 600, root: await tree.root(600) }, earlier)
  const { tiles, tree } = await stored(leaves)
  expect(await grew(tree())).toBe(true)

  const forged = await stored(leaves.with(7, 'forged'))
  expect(await grew(forged.tree())).toBe(false)
  tiles.set('1/0', forged.tiles.get('1/0'))
  expect(await tree().root(100)).toEqual(earlier.root)
  expect(await grew(tree())).toBe(false)
  tiles.delete('1/0')
  await expect(grew(tree())).rejects.toThrow(BrokenTree)
})
