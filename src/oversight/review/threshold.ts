import type { ToolEntry } from '../../config/tool-schema.ts'
import { valueAt } from '../../core/paths.ts'
import { watchedIn } from '../../gateway/inbox/watch.ts'
import type { Story } from '../../store/oversight/history.ts'
import {
  fateOf,
  isIncident,
  objectionIn,
  proposedArguments,
  rulesOf,
  secondOpinionOn,
} from '../measures/story.ts'
import { DAY } from '../period.ts'

const ENOUGH_APPROVALS = 50
const ENOUGH_TIME = 56 * DAY
const ROUND = [1, 1.5, 2, 2.5, 3, 4, 5, 7.5]
/** The thresholds that are considered: round numbers from 1 to 7.5 billion. */
const STEPS = Array.from({ length: 10 }, (_, power) => ROUND.map((step) => step * 10 ** power)).flat()
const CEL_PATH = /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/

export interface Threshold {
  path: string
  /** As the requests spelt it. The amounts say nothing of any other. */
  currency: string | undefined
  below: number
  approvals: number
  days: number
}

/** Looks among one tool's requests for an amount below which nobody ever objected. */
export class ThresholdSearch {
  readonly #watch: ToolEntry['watch']
  /** Approvals by the first step that lies above their amount. */
  readonly #steps = STEPS.map(() => ({ approvals: 0, first: Number.POSITIVE_INFINITY, last: 0 }))
  #path: string | undefined
  #currency: string | undefined
  #spelling: string | undefined
  #isMixed = false
  #highestApproved = 0
  #lowestObjection = Number.POSITIVE_INFINITY

  constructor(watch: ToolEntry['watch']) {
    this.#watch = watch
  }

  add(story: Story): void {
    const { action } = story
    const wasMadeWrongly = isIncident(story) || secondOpinionOn(story) === 'disagreed'
    const wasDoubted = objectionIn(action) || wasMadeWrongly
    // A rule replaces the tool's default alone, and the suggested one leaves tainted runs to people.
    const counts = fateOf(action) === 'approved' && !action.untrusted && rulesOf(story).join() === 'default'
    if (action.drill || !(wasDoubted || counts)) return
    const args = proposedArguments(action)
    const { amount, currency } = watchedIn(args, this.#watch)
    if (action.erased && wasDoubted) this.#isMixed = true
    // An incident or a second review is about the call that was made, whose amount an edit may have lowered.
    const made = wasMadeWrongly ? watchedIn(action.arguments, this.#watch).amount?.value : undefined
    if (made !== undefined && made > 0) this.#lowestObjection = Math.min(this.#lowestObjection, made)
    if (!amount || amount.value <= 0) return
    this.#path ??= amount.path
    this.#currency ??= currency
    this.#isMixed ||= amount.path !== this.#path || currency !== this.#currency
    if (wasDoubted) this.#lowestObjection = Math.min(this.#lowestObjection, amount.value)
    const step = this.#steps[STEPS.findIndex((above) => above > amount.value)]
    if (wasDoubted || !step || typeof valueAt(args, amount.path) !== 'number') return
    if (typeof args.currency === 'string') this.#spelling ??= args.currency
    step.approvals++
    step.first = Math.min(step.first, action.created_at)
    step.last = action.created_at
    this.#highestApproved = Math.max(this.#highestApproved, amount.value)
  }

  /** None if amounts cannot be compared, or an objection's amount was erased. */
  find(): Threshold | undefined {
    const path = this.#path
    if (path === undefined || this.#isMixed || !CEL_PATH.test(path)) return undefined
    const top = STEPS.findLastIndex((step) => step <= Math.min(this.#lowestObjection, this.#highestApproved))
    const steps = this.#steps.slice(0, top + 1)
    const approvals = steps.reduce((sum, step) => sum + step.approvals, 0)
    const time = Math.max(...steps.map(({ last }) => last)) - Math.min(...steps.map(({ first }) => first))
    if (approvals < ENOUGH_APPROVALS || time < ENOUGH_TIME) return undefined
    return {
      path,
      currency: this.#spelling,
      below: STEPS[top] as number,
      approvals,
      days: Math.round(time / DAY),
    }
  }
}
