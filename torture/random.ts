import { hash } from 'node:crypto'

export interface Random {
  /** From 0 up to 1. */
  next(): number
  pick<Item>(items: readonly Item[]): Item
}

/** The seed fixes what is asked and which faults come; how the processes interleave is the machine's doing. */
export function seeded(seed: string): Random {
  let drawn = 0
  const next = (): number => hash('sha256', `${seed} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32
  return { next, pick: (items) => items[Math.floor(next() * items.length)] as (typeof items)[number] }
}
