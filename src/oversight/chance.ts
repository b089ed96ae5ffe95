import { randomInt } from 'node:crypto'

/** From 0 up to 1. */
export type Random = () => number

/** Nobody must be able to foresee a drill or a second review. */
export const unforeseeable: Random = () => randomInt(2 ** 47) / 2 ** 47

export function pick<Item>(items: readonly Item[], random = unforeseeable): Item | undefined {
  return items[Math.floor(random() * items.length)]
}

export function shuffled<Item>(items: readonly Item[], random = unforeseeable): Item[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item)
}
