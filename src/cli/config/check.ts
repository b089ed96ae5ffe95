import { kindsOf } from '../../config/entries.ts'
import type { ToolEntry } from '../../config/tool-schema.ts'
import { isStricter } from '../../core/verdict.ts'
import { loadPolicy } from '../../policy/load.ts'
import { failedTests } from '../../policy/rehearse.ts'
import { warningsOf } from '../../policy/warnings.ts'
import { type ConfigOption, print } from '../common.ts'
import { table } from '../inbox/text.ts'

export async function check(options: ConfigOption & { strict?: true }): Promise<void> {
  const { loaded, policy } = loadPolicy(options.config)
  const { config, source } = loaded
  const rows = Object.entries(config.tools).map(([name, entry]) => rowOf(name, entry))
  if (rows.length > 0)
    await print(`${table(['TOOL', 'KIND', 'APPROVAL', 'EXCEPTIONS', 'OWNER', 'REASON'], rows)}\n`)

  const warnings = warningsOf(config, policy, Date.now())
  for (const warning of source.describe(warnings)) console.error(`warning: ${warning}`)
  source.refuse(failedTests(config, policy))
  if (options.strict && warnings.length > 0) {
    throw new Error(
      `${options.config} has ${count(warnings.length, 'warning')}, which --strict does not allow.`,
    )
  }
  const counts = `${count(rows.length, 'tool')}, ${count(config.tests.length, 'test')} passed, ${count(warnings.length, 'warning')}`
  await print(`${options.config} is valid: ${counts}. Policy version ${loaded.policyVersion}.`)
}

function rowOf(name: string, entry: ToolEntry): string[] {
  const { rules, limits, approval, ask, owner, reason } = entry
  const exceptions = [
    ...(rules.length > 0 ? [count(rules.length, 'rule')] : []),
    ...(limits.length > 0 ? [count(limits.length, 'limit')] : []),
  ]
  const level = ask && isStricter('before_call', approval) ? 'before_call' : approval
  return [
    name,
    kindsOf(entry)[0] ?? 'mcp',
    level,
    exceptions.join(', ') || '-',
    owner ?? '-',
    reason.replace(/\s+/g, ' ').trim(),
  ]
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}
