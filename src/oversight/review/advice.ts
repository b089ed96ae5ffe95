import { stringify } from 'yaml'
import type { Rule } from '../../config/tool-schema.ts'
import type { Advice } from '../../contract/oversight.ts'
import { catchesText, count, percent } from '../../contract/oversight-words.ts'
import { compilePolicy } from '../../policy/policy.ts'
import type { Policy } from '../../policy/types.ts'
import type { Span, Story } from '../../store/oversight/history.ts'
import { Groups } from '../groups.ts'
import { fateOf, isIncident, rulesOf } from '../measures/story.ts'
import { type Figures, Tally } from '../measures/tally.ts'
import { replay } from '../replay.ts'
import type { Source } from '../report.ts'
import { type Threshold, ThresholdSearch } from './threshold.ts'

const TRUSTED_CATCH_RATE = 0.8
const ENOUGH_DRILLS = 5
const TOLERATED_UNDER_WARNING = 0.1

const yamlOf = (tool: string, entry: object): string =>
  stringify({ tools: { [tool]: entry } }, { lineWidth: 0 }).trimEnd()

/** Reads some months of stories, and says where the policy could ask less and where it should ask more. */
export class Adviser {
  readonly #source: Source
  readonly #policy: Policy
  readonly #month: Span
  readonly #tally = new Tally()
  readonly #searches: Groups<ThresholdSearch>
  readonly #incidents = new Groups(() => ({ count: 0, latest: '', rules: new Set<string>() }))

  constructor(source: Source, month: Span) {
    this.#source = source
    this.#month = month
    this.#policy = compilePolicy(source.loaded)
    this.#searches = new Groups((tool) => new ThresholdSearch(this.#policy.tool(tool)?.entry.watch))
  }

  add(story: Story): void {
    const { action } = story
    this.#tally.add(story)
    if (action.verdict.approval === 'before_call' || story.notes.length > 0)
      this.#searches.of(action.tool).add(story)
    if (action.created_at < this.#month.since || !isIncident(story) || fateOf(action) !== 'unasked') return
    const incidents = this.#incidents.of(action.tool)
    incidents.count++
    incidents.latest = action.id
    for (const rule of rulesOf(story)) incidents.rules.add(rule)
  }

  /** `span` is what was read. */
  async advise(span: Span): Promise<Advice[]> {
    return [...this.#gates(), ...(await this.#thresholds(span))]
  }

  #gates(): Advice[] {
    return [...this.#incidents].flatMap(([tool, { count: incidents, latest, rules }]): Advice[] => {
      const entry = this.#policy.tool(tool)?.entry
      const isOpen = (gate?: { approval: string }): boolean =>
        /^(none|after_call)$/.test(gate?.approval ?? '')
      const loose = (entry?.rules ?? []).filter((rule) => rules.has(`rule:${rule.name}`) && isOpen(rule))
      const change = {
        ...(rules.has('default') && isOpen(entry) && { approval: 'before_call' }),
        ...(loose.length > 0 && {
          rules: loose.map(({ name, when }) => ({ name, when, approval: 'before_call' })),
        }),
      }
      if (Object.keys(change).length === 0) return []
      const calls =
        incidents === 1 ? 'A call that ran unasked was' : `${count(incidents)} calls that ran unasked were`
      const text = `${calls} flagged as an incident (the latest is ${latest}). Ask before such calls.`
      return [{ kind: 'gate', tool, title: `Gate ${tool}`, text, yaml: yamlOf(tool, change), replay: null }]
    })
  }

  async #thresholds(span: Span): Promise<Advice[]> {
    const { loaded } = this.#source
    const figures = this.#tally.finish()
    const found = [...this.#searches].flatMap(([tool, search]) => {
      const threshold = loaded.config.tools[tool]?.approval === 'before_call' ? search.find() : undefined
      return threshold
        ? [{ tool, threshold, rule: ruleFor(threshold), doubt: this.#doubtOn(tool, figures) }]
        : []
    })
    const tools = { ...loaded.config.tools }
    for (const { tool, rule } of found) {
      const entry = tools[tool] as (typeof tools)[string]
      tools[tool] = { ...entry, rules: [...entry.rules, rule] }
    }
    const changed = { ...loaded, config: { ...loaded.config, tools } }
    const replayed = found.some(({ doubt }) => !doubt)
      ? await replay(this.#source, { loaded: changed, policy: compilePolicy(changed) }, span)
      : undefined

    return found.flatMap(({ tool, threshold: { path, below, approvals, days }, rule, doubt }): Advice[] => {
      const record = `Over ${days} days, all ${count(approvals)} decided requests with ${path} below ${count(below)} were approved unedited.`
      if (tools[tool]?.rules.some((other) => other !== rule && other.when === rule.when)) return []
      if (doubt) {
        const text = `${record} But ${doubt}, so those approvals say little. Mend that before loosening anything.`
        return [{ kind: 'hold', tool, title: `Keep asking about ${tool}`, text, yaml: null, replay: null }]
      }
      const { name: _name, ...counts } = replayed?.tools.find(({ name }) => name === tool) ?? {}
      if (!('unguarded' in counts) || counts.unguarded !== 0) return []
      const drills = figures.drills.tools.find(({ name }) => name === tool)
      const text = [
        record,
        drills ? `Reviewers caught ${catchesText(drills)} drills.` : 'No drill has tested those approvals.',
        !tools[tool]?.limits.some(({ sum }) => sum) &&
          'Add a limit with `sum`, or many small calls can replace a large one.',
      ]
      return [
        {
          kind: 'threshold',
          tool,
          title: `Let ${tool} run unasked below ${count(below)}`,
          text: text.filter(Boolean).join(' '),
          yaml: yamlOf(tool, { rules: [rule] }),
          replay: counts as Advice['replay'],
        },
      ]
    })
  }

  /** Why this tool's approvals may mean little. It names nobody. */
  #doubtOn(tool: string, { drills, reviewers }: Figures): string | undefined {
    const own = drills.tools.find(({ name }) => name === tool)
    // One lucky catch must not outweigh many misses elsewhere.
    const evidence = own && own.caught + own.missed >= ENOUGH_DRILLS ? [own] : [own, drills]
    const poor = evidence.find((catches) => (catches?.catch_rate ?? 1) < TRUSTED_CATCH_RATE)
    if (poor) return `reviewers caught only ${catchesText(poor)} drills`
    let all = 0
    let underWarning = 0
    for (const { name, warnings } of reviewers) {
      const approvals = this.#tally.reviewers.get(name)?.approvals.get(tool)?.count ?? 0
      all += approvals
      if (warnings.some(({ kind }) => kind !== 'many_expire')) underWarning += approvals
    }
    if (underWarning <= TOLERATED_UNDER_WARNING * all) return undefined
    return `${percent(underWarning / all)} of the tool's approvals came from reviewers with warnings`
  }
}

function ruleFor({ path, currency, below }: Threshold): Rule {
  const inCurrency = currency === undefined ? '' : ` && args.currency == ${JSON.stringify(currency)}`
  return {
    name: `below-${below}`,
    when: `args.${path} > 0 && args.${path} < ${below}${inCurrency} && !run.untrusted`,
    approval: 'none',
    reason: 'Months of these were all approved unedited.',
  }
}
