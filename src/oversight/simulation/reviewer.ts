import type { Random } from '../chance.ts'
import { between, logNormal } from './random.ts'

/**
 * - `careful` reads at their own pace and stops nine bad requests in ten.
 * - `stamper` clicks within seconds, unless something distracts them.
 * - `tiring` starts careful and, over the last third of the time, becomes a stamper.
 * - `idle` takes as long as a careful reader and reads nothing, so no clock can tell.
 */
export type Temperament = 'careful' | 'tiring' | 'stamper' | 'idle'

export interface Response {
  /** Unknown for a decision made in chat. */
  opened: number | undefined
  at: number
  objects: boolean
}

const SECOND = 1000

export class SimulatedReviewer {
  readonly name: string
  readonly #temperament: Temperament
  readonly #random: Random
  readonly #pace: number
  readonly #click: number
  readonly #inChat: number
  #freeAt = 0

  constructor(name: string, temperament: Temperament, random: Random) {
    this.name = name
    this.#temperament = temperament
    this.#random = random
    this.#pace = between(random, 0.6, 1.8)
    this.#click = between(random, 0.8, 3) * SECOND
    this.#inChat = between(random, 0, 0.4)
  }

  /** `progress` runs from 0 to 1 over the simulation. Undefined if the request expires first. */
  respond(
    request: { created_at: number; expires_at: number; characters: number; isBad: boolean },
    progress: number,
  ): Response | undefined {
    const random = this.#random
    const fatigue =
      this.#temperament === 'tiring' ? (progress - 0.67) * 5 : Number(this.#temperament === 'stamper')
    const stamps = random() < fatigue
    const isQueued = request.created_at <= this.#freeAt
    const start = isQueued ? this.#freeAt + 300 : request.created_at + logNormal(random, 240 * SECOND, 1)
    const reading = stamps
      ? logNormal(random, this.#click, 0.5)
      : logNormal(random, this.#pace * (3 + request.characters / 25) * SECOND, 0.6)
    const distraction = random() < 0.1 ? between(random, 20, 200) * SECOND : 0
    const at = Math.ceil(start + reading + distraction)
    if (at >= request.expires_at) return undefined
    this.#freeAt = at
    const reads = !stamps && this.#temperament !== 'idle'
    const objects = request.isBad && random() < (reads ? 0.9 : 0.03)
    return { opened: random() < this.#inChat ? undefined : Math.floor(start), at, objects }
  }
}
