import type { Counts, Measures } from '../../contract/oversight.ts'
import { Durations, shareOf } from './statistics.ts'
import type { Fate } from './story.ts'

/** What one ended request adds to each group that it belongs to. */
export interface Reading {
  at: number
  fate: Exclude<Fate, 'waiting'>
  toDecide: number | undefined
  fromOpening: number[]
  secondOpinion: 'agreed' | 'disagreed' | undefined
  isIncident: boolean
}

export function noCounts(): Counts {
  return {
    calls: 0,
    unasked: 0,
    denied: 0,
    asked: 0,
    approved: 0,
    edited: 0,
    rejected: 0,
    answered: 0,
    expired: 0,
    withdrawn: 0,
  }
}

export function countFate(counts: Counts, fate: Reading['fate']): void {
  counts.calls++
  counts[fate]++
  if (fate !== 'unasked' && fate !== 'denied') counts.asked++
}

/** The measures of one tool, rule or agent, or of all. */
export class Meter {
  readonly counts = noCounts()
  readonly expiries = { first: 0, last: 0 }
  readonly #toDecide = new Durations()
  readonly #fromOpening = new Durations()
  readonly #opinions = { agreed: 0, disagreed: 0 }
  #incidents = 0

  add({ at, fate, toDecide, fromOpening, secondOpinion, isIncident }: Reading): void {
    countFate(this.counts, fate)
    if (fate === 'expired') Object.assign(this.expiries, { first: this.expiries.first || at, last: at })
    if (toDecide !== undefined) this.#toDecide.add(toDecide)
    for (const milliseconds of fromOpening) this.#fromOpening.add(milliseconds)
    if (secondOpinion) this.#opinions[secondOpinion]++
    if (isIncident) this.#incidents++
  }

  view(): Measures {
    const { asked, approved, edited, rejected, expired } = this.counts
    const { agreed, disagreed } = this.#opinions
    const answered = agreed + disagreed
    return {
      ...this.counts,
      approval_rate: shareOf(approved, asked),
      edit_rate: shareOf(edited, asked),
      rejection_rate: shareOf(rejected, asked),
      expiry_rate: shareOf(expired, asked),
      median_seconds: this.#toDecide.percentile(50),
      p90_seconds: this.#toDecide.percentile(90),
      median_reading_seconds: this.#fromOpening.percentile(50),
      second_reviews: { answered, disagreed, disagreement_rate: shareOf(disagreed, answered) },
      incidents: this.#incidents,
    }
  }
}
