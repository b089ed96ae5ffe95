import type { Catches } from '../../contract/oversight.ts'

const Z_95 = 1.959964

export function shareOf(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole
}

/** Wilson's 95% interval, which stays honest with few trials and at 0% and 100%. */
export function wilson(successes: number, trials: number): [low: number, high: number] {
  const z2 = Z_95 ** 2
  const centre = (successes + z2 / 2) / (trials + z2)
  const reach = (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + z2 / 4)) / (trials + z2)
  return [successes === 0 ? 0 : centre - reach, successes === trials ? 1 : centre + reach]
}

export class CatchCount {
  caught = 0
  missed = 0

  add(wasCaught: boolean): void {
    this[wasCaught ? 'caught' : 'missed']++
  }

  view(): Catches {
    const { caught, missed } = this
    const trials = caught + missed
    return {
      caught,
      missed,
      catch_rate: shareOf(caught, trials),
      interval: trials === 0 ? null : wilson(caught, trials),
    }
  }
}

/** Durations to three significant digits, so that a million take no more memory than a few thousand. */
export class Durations {
  readonly #counts = new Map<number, number>()
  #size = 0

  add(milliseconds: number): void {
    const rounded = Number(Math.max(0, milliseconds).toPrecision(3))
    this.#counts.set(rounded, (this.#counts.get(rounded) ?? 0) + 1)
    this.#size++
  }

  /** In seconds, by nearest rank. */
  percentile(percent: number): number | null {
    let rank = Math.ceil((this.#size * percent) / 100)
    for (const milliseconds of Float64Array.from(this.#counts.keys()).sort()) {
      rank -= this.#counts.get(milliseconds) as number
      if (rank <= 0) return milliseconds / 1000
    }
    return null
  }
}
