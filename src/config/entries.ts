import type { Path } from './problems.ts'
import type { Config } from './schema.ts'
import type { Approver, Gate, ToolEntry } from './tool-schema.ts'

export const DECLARED_KINDS = ['http', 'proxy', 'process', 'caller', 'ask'] as const

export function kindsOf(entry: ToolEntry): (typeof DECLARED_KINDS)[number][] {
  return DECLARED_KINDS.filter((kind) => entry[kind] !== undefined)
}

export function isPattern(name: string): boolean {
  return name.includes('*')
}

/** `*` stands for any run of characters. No backtracking, since agents choose the names. */
export function matcherOf(pattern: string): (name: string) => boolean {
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined) return (name) => name === pattern
  return (name) => {
    if (!name.startsWith(first)) return false
    let at = first.length
    for (const part of middle) {
      at = name.indexOf(part, at)
      if (at < 0) return false
      at += part.length
    }
    return name.length - last.length >= at && name.endsWith(last)
  }
}

/** Whether `name`, or some name that it matches as a pattern, is `SERVER__TOOL` of a configured server. */
export function reachesServer(config: Config, name: string): boolean {
  const [start = ''] = name.split('*')
  return Object.keys(config.servers).some((server) => {
    const prefix = `${server}__`
    return (name.startsWith(prefix) && name !== prefix) || (isPattern(name) && prefix.startsWith(start))
  })
}

/** A tool entry, its rules and its limits: all that can name approvers. */
export function gatesOf(name: string, entry: ToolEntry): [Path, Gate][] {
  return [
    [['tools', name], entry],
    ...entry.rules.map((rule, index): [Path, Gate] => [['tools', name, 'rules', index], rule]),
    ...entry.limits.map((limit, index): [Path, Gate] => [['tools', name, 'limits', index], limit]),
  ]
}

export function approversOf(gate: Gate): Approver[] {
  return [gate.approvers ?? []].flat()
}
