import type { Objection } from './types.ts'

/** Thrown while a call is built from its arguments, so that vetting and sending share one piece of code. */
export class Refusal extends Error {
  readonly kind: Objection['kind']

  constructor(kind: Objection['kind'], detail: string) {
    super(detail)
    this.kind = kind
  }
}

export function objectionTo(build: () => unknown): Objection | undefined {
  try {
    build()
    return undefined
  } catch (error) {
    if (error instanceof Refusal) return { kind: error.kind, detail: error.message }
    throw error
  }
}
