import { isOpen } from '../contract/actions.ts'
import type { Action } from '../core/action.ts'
import type { Head } from './database.ts'

/** A cache that is full is emptied, which costs less than tracking what was used last. */
const ROWS_KEPT = 4096
const CHARACTERS_KEPT = 16_000_000

/** Open actions and marks as this node last saw them. It is right for as long as nobody else commits. */
export class Cache {
  readonly actions = new Map<string, Action>()
  readonly marks = new Map<string, unknown>()
  /** The commit that it is right for. */
  head: Pick<Head, 'seq' | 'version'> | undefined
  #characters = 0

  /** Call with the head under its lock, before using the cache in a batch. */
  validate(head: Head): void {
    if (head.version !== this.head?.version || head.seq !== this.head.seq) this.clear()
  }

  clear(): void {
    this.actions.clear()
    this.marks.clear()
    this.#characters = 0
    this.head = undefined
  }

  /** `characters` is how much content the batch brought in. */
  absorb(
    head: Head,
    actions: ReadonlyMap<string, Action | undefined>,
    marks: ReadonlyMap<string, unknown>,
    characters: number,
  ): void {
    if (this.actions.size + this.marks.size > ROWS_KEPT || this.#characters > CHARACTERS_KEPT) this.clear()
    for (const [id, action] of actions) {
      if (action && isOpen(action.status)) this.actions.set(id, action)
      else this.actions.delete(id)
    }
    for (const [key, value] of marks) {
      if (value === undefined) this.marks.delete(key)
      else this.marks.set(key, value)
    }
    this.#characters += characters
    this.head = head
  }
}
