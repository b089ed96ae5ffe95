import type { Counts, GroupMeasures, Report } from '../../contract/oversight.ts'
import type { Drill } from '../../core/action.ts'
import type { Story } from '../../store/oversight/history.ts'
import { Agenda } from '../agenda.ts'
import { Groups } from '../groups.ts'
import { DAY, dateText } from '../period.ts'
import { countFate, Meter, noCounts, type Reading } from './meter.ts'
import { ReviewerMeter } from './reviewer.ts'
import { CatchCount } from './statistics.ts'
import { type Fate, fateIn, isIncident, lengthOfCard, openedAt, rulesOf, secondOpinionOn } from './story.ts'
import type { Baseline, Vote } from './vigil.ts'
import { expiryWarning } from './warnings.ts'

export type Figures = Omit<Report, 'since' | 'until' | 'simulated' | 'drills'> & {
  drills: Omit<Report['drills'], 'enabled'>
}

const DECIDED: readonly Fate[] = ['approved', 'edited', 'rejected', 'answered']

/** Adds up stories, oldest first, in memory that does not grow with their number. */
export class Tally {
  readonly reviewers = new Groups(() => new ReviewerMeter(), Number.POSITIVE_INFINITY)
  readonly #overall = new Meter()
  readonly #tools = new Groups(() => new Meter())
  readonly #rules = new Groups(() => new Meter())
  readonly #agents = new Groups(() => new Meter())
  readonly #days = new Map<number, Counts>()
  readonly #drills = new CatchCount()
  readonly #flaws = new Groups(() => new CatchCount())
  readonly #drilledTools = new Groups(() => new CatchCount())
  readonly #baselines = new Groups((): Baseline => ({ decisions: 0, objections: 0 }))
  /** Requests are decided out of order, so a vote waits here until no earlier one can follow. */
  readonly #votes = new Agenda<Vote & { isQuestion: boolean }>()
  #unansweredDrills = 0

  add(story: Story): void {
    const { action } = story
    const fate = fateIn(story)
    const rules = rulesOf(story)
    this.#hearVotes(action.created_at)
    if (action.decisions.length > 0) this.#queueVotes(story, `${action.tool} ${rules}`)
    if (fate === 'waiting') return
    if (action.drill) this.#addDrill(action.tool, action.drill)
    else this.#addCall(story, fate, rules)
  }

  finish(): Figures {
    this.#hearVotes(Number.POSITIVE_INFINITY)
    const measures = (groups: Groups<Meter>): GroupMeasures[] =>
      groups.list((meter, name) => ({ name, ...meter.view() })).sort((a, b) => b.asked - a.asked)
    const catches = (groups: Groups<CatchCount>): Figures['drills']['flaws'] =>
      groups.list((count, name) => ({ name, ...count.view() }))
    return {
      overall: this.#overall.view(),
      days: [...this.#days].map(([day, counts]) => ({ date: dateText(day * DAY), ...counts })),
      tools: measures(this.#tools),
      rules: measures(this.#rules),
      agents: measures(this.#agents),
      reviewers: this.reviewers.list((meter, name) => meter.view(name)),
      warnings: this.#rules
        .list(({ counts, expiries }, name) => expiryWarning(name, counts, expiries))
        .flat(),
      drills: {
        ...this.#drills.view(),
        unanswered: this.#unansweredDrills,
        flaws: catches(this.#flaws),
        tools: catches(this.#drilledTools),
      },
    }
  }

  #addCall(story: Story, fate: Reading['fate'], rules: string[]): void {
    const { created_at: at, decisions, tool, agent, verdict } = story.action
    const last = decisions.at(-1)
    const reading: Reading = {
      at,
      fate,
      toDecide: last && DECIDED.includes(fate) ? last.at - at : undefined,
      fromOpening: decisions.flatMap((decision) => {
        const opened = openedAt(story, decision)
        return opened === undefined ? [] : [decision.at - opened]
      }),
      secondOpinion: secondOpinionOn(story),
      isIncident: isIncident(story),
    }
    this.#overall.add(reading)
    this.#tools.of(tool).add(reading)
    this.#agents.of(agent).add(reading)
    for (const rule of rules) this.#rules.of(`${tool} ${rule}`).add(reading)
    const day = Math.floor(at / DAY)
    if (!this.#days.has(day)) this.#days.set(day, noCounts())
    countFate(this.#days.get(day) as Counts, fate)

    if (verdict.demands.length === 0) return
    const seats = verdict.demands.flatMap((demand) => demand.seats)
    for (const name of new Set(seats.flatMap((seat) => ('person' in seat ? [seat.person] : [])))) {
      this.reviewers.of(name).addNamed(at, fate === 'expired' && !decisions.some(({ by }) => by === name))
    }
  }

  #addDrill(tool: string, { flaw, caught }: Drill): void {
    if (caught === undefined) {
      this.#unansweredDrills++
      return
    }
    for (const count of [this.#drills, this.#flaws.of(flaw), this.#drilledTools.of(tool)]) count.add(caught)
  }

  #queueVotes(story: Story, gate: string): void {
    const { action } = story
    const characters = lengthOfCard(action)
    for (const decision of action.decisions) {
      const { at, by, type } = decision
      if (type === 'approve' && !action.drill) this.reviewers.of(by).approvals.of(action.tool).count++
      this.#votes.add({
        at,
        by,
        type,
        gate,
        characters,
        requested: action.created_at,
        opened: openedAt(story, decision),
        drill: action.drill && (action.drill.caught ? 'caught' : 'missed'),
        isQuestion: action.kind === 'ask',
      })
    }
  }

  #hearVotes(until: number): void {
    for (let vote = this.#votes.takeDue(until); vote; vote = this.#votes.takeDue(until)) {
      const baseline = vote.isQuestion ? undefined : this.#baselines.of(vote.gate)
      this.reviewers.of(vote.by).addVote(vote, baseline)
      if (!baseline || vote.drill) continue
      baseline.decisions++
      if (vote.type !== 'approve') baseline.objections++
    }
  }
}
