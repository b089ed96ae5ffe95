import type { Outcome } from '../core/action.ts'
import type { Tool } from './types.ts'

/** Counts the calls that have no outcome yet, so that closing can wait for them. */
export class UnderWay {
  #count = 0
  #waiters: (() => void)[] = []

  readonly #done = (outcome: Outcome): Outcome => {
    if (--this.#count === 0) for (const wake of this.#waiters.splice(0)) wake()
    return outcome
  }

  watch(tool: Tool): Tool {
    const { send } = tool
    if (!send) return tool
    return {
      ...tool,
      send: (dispatch) => {
        this.#count++
        return send(dispatch).then(this.#done)
      },
    }
  }

  async finished(): Promise<void> {
    if (this.#count > 0) await new Promise<void>((wake) => this.#waiters.push(wake))
  }
}
