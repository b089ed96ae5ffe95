import { parse } from '@marcbachmann/cel-js'
import { directoryOf } from '../src/config/directory.ts'
import { parseConfig } from '../src/config/load.ts'
import { compilePolicy } from '../src/policy/policy.ts'
import { quantile, verdict } from './measure.ts'

const CALLS = 2000

function microseconds(work: () => unknown): number {
  const from = performance.now()
  for (let call = 0; call < CALLS; call++) work()
  return ((performance.now() - from) * 1000) / CALLS
}

export async function timeVerdicts(): Promise<void> {
  const rules = Array.from({ length: 100 }, (_, n) => ({
    name: `rule_${n}`,
    when: `args.amount > ${n * 10} && args.country == "C${n}"`,
    approval: 'before_call',
  }))
  const args = { amount: 980, country: 'C7' }
  const expressions = rules.map(({ when }) => parse(when))
  const entry = { caller: true, approval: 'none', reason: 'For the benchmark.' }
  for (const others of [0, 2000]) {
    const tools = {
      ...Object.fromEntries(Array.from({ length: others }, (_, n) => [`tool_${n}`, entry])),
      pay: { ...entry, rules },
    }
    const loaded = parseConfig(
      JSON.stringify({ people: { dana: {} }, agents: { bot: { owner: 'dana', tools: ['*'] } }, tools }),
      'bench.yaml',
    )
    const policy = compilePolicy(loaded)
    const call = {
      arguments: args,
      agent: 'bot',
      requester: null,
      run: { id: null, untrusted: false },
      now: Date.now(),
    }
    const facts = { directory: directoryOf(loaded.config), limitTotals: {}, floors: [] }
    const rounds = Array.from({ length: 15 }, () => ({
      bare: microseconds(() => expressions.map((expression) => expression({ args }))),
      judged: microseconds(() => policy.tool('pay')?.judge(call, facts)),
    }))
    const [bare, judged] = (['bare', 'judged'] as const).map((kind) =>
      quantile(
        rounds.map((round) => round[kind]),
        0.5,
      ),
    ) as [number, number]
    console.log(
      `A verdict among 100 rules, beside ${others} other tools: ${judged.toFixed(0)} µs; bare CEL ${bare.toFixed(0)} µs; at most 2x: ${verdict(judged <= 2 * bare)}`,
    )
  }
}
