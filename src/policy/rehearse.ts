import { directoryOf } from '../config/directory.ts'
import { type Problem, unknown } from '../config/problems.ts'
import type { Config } from '../config/schema.ts'
import type { PolicyTest } from '../config/test-schema.ts'
import type { Verdict } from '../core/verdict.ts'
import type { Policy, ToolPolicy } from './types.ts'

export type Scenario = Omit<PolicyTest, 'name' | 'expect' | 'because'>

export type Rehearsal = { tool: ToolPolicy; agent: string } & (
  | { invalid: string }
  | { verdict: Verdict; totals: Record<string, number | null> }
)

/** The verdict that the file alone gives a call. Throws if the scenario names something unknown. */
export function rehearse(config: Config, policy: Policy, scenario: Scenario): Rehearsal {
  const tool = policy.tool(scenario.tool)
  if (!tool) throw new Error(unknown('tool', scenario.tool, Object.keys(config.tools)))
  const agents = Object.keys(config.agents)
  const agent = scenario.agent ?? agents.find((name) => policy.isGranted(name, tool.name)) ?? agents[0]
  if (agent === undefined) throw new Error('There is no agent to make the call. Add one under agents.')
  if (!(agent in config.agents)) throw new Error(unknown('agent', agent, agents))
  const person = scenario.on_behalf_of
  if (person !== undefined && !(person in config.people)) {
    throw new Error(unknown('person', person, Object.keys(config.people)))
  }

  const invalid =
    person === undefined && config.agents[agent]?.requester === 'required'
      ? `The agent ${agent} must name a requester.`
      : tool.checkInput(scenario.arguments)
  if (invalid) return { tool, agent, invalid }

  const call = {
    arguments: scenario.arguments,
    agent,
    requester: person === undefined ? null : { name: person, verified: scenario.verified },
    run: { id: scenario.run_id ?? null, untrusted: scenario.untrusted },
    now: scenario.now === undefined ? Date.now() : Date.parse(scenario.now),
  }
  const spent = new Map(Object.entries(scenario.spent))
  const probes = tool.probeLimits(call)
  const limits = probes.map(({ name }) => limitNameOf(name))
  const stranger = [...spent.keys()].find((name) => !limits.includes(name))
  if (stranger !== undefined) throw new Error(unknown('limit', stranger, limits))
  const totals = Object.fromEntries(
    probes.map(({ name, bucket, amount }) => [
      name,
      bucket === null || amount === null ? null : amount + (spent.get(limitNameOf(name)) ?? 0),
    ]),
  )
  const verdict = tool.judge(call, { directory: directoryOf(config), limitTotals: totals, floors: [] })
  return { tool, agent, verdict, totals }
}

/** A pattern's limits have keys of the form `PATTERN:NAME`. */
function limitNameOf(key: string): string {
  return key.slice(key.lastIndexOf(':') + 1)
}

/** One problem for each of the file's `tests` that fails. */
export function failedTests(config: Config, policy: Policy): Problem[] {
  return config.tests.flatMap((test, index) => {
    let text: string | undefined
    try {
      text = mismatch(test, rehearse(config, policy, test))
    } catch (error) {
      text = (error as Error).message
    }
    return text ? [{ path: ['tests', index], text: test.name ? `${test.name}: ${text}` : text }] : []
  })
}

function mismatch({ expect, because }: PolicyTest, rehearsal: Rehearsal): string | undefined {
  if ('invalid' in rehearsal) {
    return expect === 'invalid'
      ? undefined
      : `Expected ${expect}, but the call is invalid: ${rehearsal.invalid}`
  }
  const { approval, reasons } = rehearsal.verdict
  if (approval !== expect) return `Expected ${expect}, but the verdict is ${approval}: ${reasons[0]?.text}`
  if (!because) return undefined
  const listed = (names: string[]): string => `[${names.toSorted().join(', ')}]`
  const applied = listed(reasons.filter(({ kind }) => /^(rule|limit)/.test(kind)).map(({ name }) => name))
  return applied === listed(because) ? undefined : `Expected ${listed(because)} to apply, but ${applied} did.`
}
