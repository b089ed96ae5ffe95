import { hash } from 'node:crypto'
import type { Random } from '../chance.ts'

/** The same numbers for the same seed: SHA-256 of the seed and a counter. */
export function seeded(seed: number): Random {
  let counter = 0
  let block = Buffer.alloc(0)
  return () => {
    const offset = (counter % 8) * 4
    if (offset === 0) block = hash('sha256', `${seed}:${counter}`, 'buffer')
    counter++
    return (block.readUInt32BE(offset) + 0.5) / 2 ** 32
  }
}

export function between(random: Random, low: number, high: number): number {
  return low + random() * (high - low)
}

/** Skewed to the right, as people's times and amounts are. `spread` is the deviation of the logarithm. */
export function logNormal(random: Random, median: number, spread: number): number {
  return median * Math.exp(spread * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()))
}
