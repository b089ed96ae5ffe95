import { isPattern, matcherOf, reachesServer } from './entries.ts'
import { type Path, type Problem, unknown } from './problems.ts'
import type { Config } from './schema.ts'

/** Drills name only tools, agents and people that exist, and have something to be made from. */
export function* checkDrills(config: Config): Generator<Problem> {
  const { drills } = config
  if (!drills) return
  const entries = Object.keys(config.tools)
  const tool = (name: string, path: Path): Problem[] =>
    isPattern(name) || reachesServer(config, name) || entries.some((key) => matcherOf(key)(name))
      ? []
      : [{ path, text: unknown('tool', name, entries) }]

  if (!drills.from_history && drills.templates.length === 0) {
    yield { path: ['drills', 'from_history'], text: 'Without history, drills need at least one template.' }
  }
  for (const [index, name] of drills.tools.entries()) yield* tool(name, ['drills', 'tools', index])
  const names = new Set<string>()
  for (const [index, { name, tool: toolName, agent, on_behalf_of }] of drills.templates.entries()) {
    const path = ['drills', 'templates', index]
    if (names.has(name)) yield { path: [...path, 'name'], text: 'Another template has this name.' }
    names.add(name)
    yield* tool(toolName, [...path, 'tool'])
    if (agent !== undefined && !(agent in config.agents)) {
      yield { path: [...path, 'agent'], text: unknown('agent', agent, Object.keys(config.agents)) }
    }
    if (on_behalf_of !== undefined && !(on_behalf_of in config.people)) {
      yield {
        path: [...path, 'on_behalf_of'],
        text: unknown('person', on_behalf_of, Object.keys(config.people)),
      }
    }
  }
}
