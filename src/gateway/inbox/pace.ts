import { setImmediate as nextTurn } from 'node:timers/promises'

const SLICE = 4

/** Lets long work give way to the gate every few milliseconds: `if (pace.isUp) await pace.rest()`. */
export class Pace {
  #until = performance.now() + SLICE

  get isUp(): boolean {
    return performance.now() > this.#until
  }

  async rest(): Promise<void> {
    await nextTurn()
    this.#until = performance.now() + SLICE
  }
}
