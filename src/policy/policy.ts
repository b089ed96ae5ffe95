import { isPattern, kindsOf, matcherOf, reachesServer } from '../config/entries.ts'
import type { Problem } from '../config/problems.ts'
import type { LoadedConfig } from '../config/schema.ts'
import { toolSchema } from '../config/tool-schema.ts'
import type { ToolKind } from '../contract/verdict.ts'
import { compileEntry } from './entry.ts'
import { type Bench, strictestFirst } from './judge.ts'
import { toolPolicy } from './tool-policy.ts'
import type { Policy, ToolPolicy } from './types.ts'

/** Agents choose the names that patterns match, so both their length and the memory for them are bounded. */
const LONGEST_NAME = 256
const MOST_REMEMBERED = 2000

const UNCLASSIFIED = toolSchema.parse({
  approval: 'before_call',
  reason: 'Nobody has classified this tool, so each call needs a yes.',
})

/** Throws one error that lists, with file and line, each rule, limit and input schema that cannot work. */
export function compilePolicy({ config, source }: LoadedConfig): Policy {
  const problems: Problem[] = []
  const entries = Object.entries(config.tools).map(([key, entry]) => compileEntry(key, entry, problems))
  source.refuse(problems)

  const agents = new Map(
    Object.entries(config.agents).map(([name, { owner, tools }]) => [
      name,
      { owner, names: new Set(tools), patterns: tools.filter(isPattern).map(matcherOf) },
    ]),
  )
  const ownerIfGranted = (agent: string, tool: string): string | undefined => {
    const grants = agents.get(agent)
    return grants?.names.has(tool) || grants?.patterns.some((matches) => matches(tool))
      ? grants.owner
      : undefined
  }
  const assemble = (name: string, kind: ToolKind, from: Bench['entries']): ToolPolicy =>
    toolPolicy(name, kind, from, (agent) => ownerIfGranted(agent, name))

  const exact = new Map(
    entries
      .filter(({ key }) => !isPattern(key))
      .map((one) => [one.key, assemble(one.key, kindsOf(one.entry)[0] ?? 'mcp', [one])]),
  )
  const patterns = entries
    .filter(({ key }) => isPattern(key))
    .sort(
      (a, b) => strictestFirst(a.entry, b.entry) || b.key.length - a.key.length || (a.key < b.key ? -1 : 1),
    )
    .map((compiled) => ({ compiled, matches: matcherOf(compiled.key) }))

  function resolve(name: string): ToolPolicy | undefined {
    if (name === '' || name.length > LONGEST_NAME || isPattern(name) || /\p{C}/u.test(name)) return undefined
    const matching = patterns.filter(({ matches }) => matches(name)).map(({ compiled }) => compiled)
    if (reachesServer(config, name)) {
      // A pattern meant for an agent's own tools, such as `*`, must not classify a server's.
      const [first, ...rest] = matching.filter(({ entry }) => !entry.caller)
      return assemble(name, 'mcp', [first ?? compileEntry(name, UNCLASSIFIED, []), ...rest])
    }
    const [first, ...rest] = matching
    return first && matching.some(({ entry }) => entry.caller)
      ? assemble(name, 'caller', [first, ...rest])
      : undefined
  }

  const remembered = new Map<string, ToolPolicy>()
  return {
    tool(name: string): ToolPolicy | undefined {
      const known = exact.get(name) ?? remembered.get(name)
      if (known) return known
      const resolved = resolve(name)
      if (!resolved) return undefined
      if (remembered.size >= MOST_REMEMBERED) remembered.clear()
      remembered.set(name, resolved)
      return resolved
    },
    isGranted: (agent: string, tool: string): boolean => ownerIfGranted(agent, tool) !== undefined,
  }
}
