import type { Reviewer } from '../../contract/oversight.ts'
import { Groups } from '../groups.ts'
import { dateText } from '../period.ts'
import { CatchCount, Durations, shareOf } from './statistics.ts'
import { type Baseline, Vigil, type Vote } from './vigil.ts'
import { expiryWarning } from './warnings.ts'

/** One person's figures. */
export class ReviewerMeter {
  /** Their unedited approvals, by tool. */
  readonly approvals = new Groups(() => ({ count: 0 }))
  readonly #decisions = { approve: 0, edit: 0, reject: 0, respond: 0 }
  readonly #named = { asked: 0, expired: 0, first: 0, last: 0 }
  readonly #toDecide = new Durations()
  readonly #fromOpening = new Durations()
  readonly #drills = new CatchCount()
  readonly #days = new Groups(() => ({ decisions: 0, too_fast: 0 }), Number.POSITIVE_INFINITY)
  readonly #vigil = new Vigil()

  /** Without a baseline the vote was on a question, where a quick yes is no sign of anything. */
  addVote(vote: Vote, baseline: Baseline | undefined): void {
    const wasTooFast = baseline !== undefined && this.#vigil.observe(vote, baseline)
    if (vote.drill) {
      this.#drills.add(vote.drill === 'caught')
      return
    }
    this.#decisions[vote.type]++
    this.#toDecide.add(vote.at - vote.requested)
    if (vote.opened !== undefined) this.#fromOpening.add(vote.at - vote.opened)
    const day = this.#days.of(dateText(vote.at))
    day.decisions++
    if (wasTooFast) day.too_fast++
  }

  /** A request that named this person, rather than a role. */
  addNamed(at: number, hasExpired: boolean): void {
    const named = this.#named
    named.asked++
    if (hasExpired) Object.assign(named, { expired: named.expired + 1, first: named.first || at, last: at })
  }

  view(name: string): Reviewer {
    const { approve, edit, reject, respond } = this.#decisions
    const decisions = approve + edit + reject + respond
    return {
      name,
      decisions,
      approved: approve,
      edited: edit,
      rejected: reject,
      answered: respond,
      expired: this.#named.expired,
      approval_rate: shareOf(approve, decisions),
      median_seconds: this.#toDecide.percentile(50),
      median_reading_seconds: this.#fromOpening.percentile(50),
      drills: this.#drills.view(),
      warnings: [...this.#vigil.warnings(name), ...expiryWarning(name, this.#named, this.#named)],
      days: this.#days.list((day, date) => ({ date, ...day })),
    }
  }
}
