import type { Warning } from '../../contract/oversight.ts'
import type { DecisionType } from '../../contract/verdict.ts'
import { Groups } from '../groups.ts'
import { Durations } from './statistics.ts'
import { type Finding, warningOf } from './warnings.ts'

/** The least that a card takes, at a skim several times faster than reading. */
const GLANCE = 2500
const PER_CHARACTER = 1000 / 150
const LONGEST_NEEDED = 15_000
/** Without an opening, a longer gap says nothing of how long the card was read. */
const TELLING_GAP = 30_000

const WINDOW = 25
const TOO_FAST_IN_WINDOW = 13
const ENOUGH_TIMED = 20
const BURST = { approvals: 20, within: 60_000 }
const ENOUGH_IN_A_ROW = 30
const MISSED_IN_A_ROW = 3
/** The chance allowed to a person's first streak. Their nth gets an nth of it, so that many streaks add little. */
const CHANCE = 0.002

/** One decision of one person. */
export interface Vote {
  at: number
  by: string
  type: DecisionType
  /** The tool and its rules. Decisions are compared only within one. */
  gate: string
  requested: number
  opened: number | undefined
  characters: number
  drill: 'caught' | 'missed' | undefined
}

/** Everyone's decisions at one gate so far. */
export interface Baseline {
  decisions: number
  objections: number
}

interface Timing {
  spent: number
  needed: number
}

const isTooFast = ({ spent, needed }: Timing): boolean => spent < needed

/** Unedited approvals in a row. */
class Streak {
  length = 0
  tooFast = 0
  missedDrills = 0
  /** The logarithm of the chance of such a run, and the objections that were to be expected in it. */
  logChance = 0
  expected = 0
  readonly #byGate = new Groups(() => ({ approvals: 0 }))

  /** The baseline holds this streak too, which makes the chance a beta-binomial one: wary of a thin baseline. */
  extend(gate: string, { decisions, objections }: Baseline): void {
    this.length++
    this.logChance += Math.log1p(-objections / (decisions + 1))
    this.expected += objections / (Math.max(objections, decisions - this.#byGate.of(gate).approvals++) + 1)
  }
}

/** Watches one person's decisions, in order of time, for signs that they have stopped reading. */
export class Vigil {
  readonly #raised = new Map<
    Finding['kind'],
    { finding: Finding; weight: number; first: number; last: number }
  >()
  readonly #timings: Timing[] = []
  #approvals: number[] = []
  #burstStart = 0
  #previous = 0
  #streak = new Streak()
  #streaks = 1

  /** True if the vote was an approval that came too fast. */
  observe(vote: Vote, baseline: Baseline): boolean {
    const { at, opened, requested, characters } = vote
    // Nobody reads two cards at once, so the reading began no sooner than their previous decision.
    const spent = at - Math.max(opened ?? requested, this.#previous)
    this.#previous = at
    if (vote.type !== 'approve' && vote.drill !== 'missed') {
      this.#streak = new Streak()
      this.#streaks++
      return false
    }
    if (vote.drill) {
      this.#streak.missedDrills++
      this.#judgeStreak(at)
      return false
    }
    const timing = { spent, needed: Math.min(GLANCE + characters * PER_CHARACTER, LONGEST_NEEDED) }
    if (opened !== undefined || spent < TELLING_GAP) this.#judgePace(at, timing)
    this.#judgeBurst(at)
    this.#streak.extend(vote.gate, baseline)
    if (isTooFast(timing)) this.#streak.tooFast++
    this.#judgeStreak(at)
    return isTooFast(timing)
  }

  warnings(name: string): Warning[] {
    return [...this.#raised.values()]
      .map(({ finding, first, last }) => warningOf(name, finding, first, last))
      .sort((a, b) => (a.kind < b.kind ? -1 : 1))
  }

  get #hasty(): number {
    return this.#timings.length < ENOUGH_TIMED ? 0 : this.#timings.filter(isTooFast).length
  }

  #judgePace(at: number, timing: Timing): void {
    if (this.#timings.push(timing) > WINDOW) this.#timings.shift()
    const too_fast = this.#hasty
    if (too_fast < TOO_FAST_IN_WINDOW) return
    const median = (key: keyof Timing): number => {
      const durations = new Durations()
      for (const each of this.#timings) if (isTooFast(each)) durations.add(each[key])
      return durations.percentile(50) as number
    }
    this.#raise('too_fast', at, too_fast, () => ({
      kind: 'too_fast',
      too_fast,
      approvals: this.#timings.length,
      median_seconds: median('spent'),
      needed_seconds: median('needed'),
    }))
  }

  #judgeBurst(at: number): void {
    this.#approvals.push(at)
    while ((this.#approvals[this.#burstStart] as number) < at - BURST.within) this.#burstStart++
    const approvals = this.#approvals.length - this.#burstStart
    const seconds = (at - (this.#approvals[this.#burstStart] as number)) / 1000
    if (this.#burstStart > approvals) {
      this.#approvals = this.#approvals.slice(this.#burstStart)
      this.#burstStart = 0
    }
    if (approvals >= BURST.approvals)
      this.#raise('burst', at, approvals, () => ({ kind: 'burst', approvals, seconds }))
  }

  /** A good agent earns long streaks, so a streak alone is no evidence: it takes haste, missed drills or long odds. */
  #judgeStreak(at: number): void {
    const { length, tooFast, missedDrills, logChance, expected } = this.#streak
    if (length < ENOUGH_IN_A_ROW) return
    const isHasty = Math.min(tooFast, this.#hasty) >= TOO_FAST_IN_WINDOW
    const isUnlikely = logChance < Math.log(CHANCE / this.#streaks)
    if (!isHasty && !isUnlikely && missedDrills < MISSED_IN_A_ROW) return
    this.#raise('always_approves', at, length, () => ({
      kind: 'always_approves',
      streak: length,
      too_fast: tooFast,
      missed_drills: missedDrills,
      expected: Math.round(expected),
    }))
  }

  /** Keeps the weightiest evidence of each kind. */
  #raise(kind: Finding['kind'], at: number, weight: number, finding: () => Finding): void {
    const known = this.#raised.get(kind)
    if (known && known.weight >= weight) known.last = at
    else this.#raised.set(kind, { finding: finding(), weight, first: known?.first ?? at, last: at })
  }
}
