import type { Action } from '../core/action.ts'
import type { Db } from './tables.ts'

/** Gets the action if this node changed it, and nothing if it must be read again. */
type Watcher = (action?: Action) => void

/** Tells this process of commits, its own and other nodes'. */
export class Feed {
  /** The last entry known to be committed. */
  seq: number
  /** Watchers have heard of every entry up to here. */
  #announced: number
  #catchingUp = false
  readonly #db: Db
  readonly #watchers = new Map<string, Set<Watcher>>()
  readonly #listeners = new Set<() => void>()

  constructor(db: Db, seq: number) {
    this.#db = db
    this.seq = seq
    this.#announced = seq
  }

  /** Returns the function that stops watching. */
  watch(actionId: string, watcher: Watcher): () => void {
    const watchers = this.#watchers.get(actionId) ?? new Set()
    this.#watchers.set(actionId, watchers.add(watcher))
    return () => {
      if (watchers.delete(watcher) && watchers.size === 0) this.#watchers.delete(actionId)
    }
  }

  /** Resolves once the log is longer than `seq`, or on abort. */
  grown(seq: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (this.seq <= seq && !signal.aborted) return
        this.#listeners.delete(check)
        signal.removeEventListener('abort', check)
        resolve()
      }
      this.#listeners.add(check)
      signal.addEventListener('abort', check)
      check()
    })
  }

  /** This node committed the entries after `from`, up to `to`. */
  committed(from: number, to: number, actions: ReadonlyMap<string, Action | undefined>): void {
    if (from === this.#announced) this.#announced = to
    for (const [id, action] of actions) this.#tell(id, action)
    this.reached(to)
  }

  reached(seq: number): void {
    if (seq > this.seq) {
      this.seq = seq
      for (const listener of this.#listeners) listener()
    }
    if (this.#announced < this.seq && !this.#catchingUp) void this.#catchUp()
  }

  #tell(actionId: string, action?: Action): void {
    const watchers = this.#watchers.get(actionId)
    if (watchers) for (const watcher of watchers) watcher(action)
  }

  async #catchUp(): Promise<void> {
    this.#catchingUp = true
    try {
      while (this.#announced < this.seq) {
        const upTo = Math.min(this.seq, this.#announced + 5000)
        if (this.#watchers.size > 0) {
          const entries = this.#db.selectFrom('entries').select('action_id').distinct()
          const changed = await entries.where('seq', '>', this.#announced).where('seq', '<=', upTo).execute()
          for (const { action_id } of changed) if (action_id) this.#tell(action_id)
        }
        this.#announced = Math.max(this.#announced, upTo)
      }
    } catch {
      // The next sweep tries again.
    } finally {
      this.#catchingUp = false
    }
  }
}
