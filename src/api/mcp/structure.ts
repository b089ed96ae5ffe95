import { compileInputCheck } from '../../config/input.ts'
import type { JsonObject } from '../../contract/json.ts'
import { membersOf, objectOf } from '../../core/json-text.ts'

function fits(structure: string, schema: JsonObject | undefined): boolean {
  try {
    return !schema || compileInputCheck(schema)(JSON.parse(structure)) === undefined
  } catch {
    return false
  }
}

/**
 * Structured content that also holds the gateway's words, since some clients, Claude Code among them, show the
 * model nothing else. They go in a member of their own or, if the tool's output schema has no room for one, in
 * the member that repeats one of the result's `texts`. Undefined if neither fits.
 */
export function structureWithWords(
  structure: string,
  words: string,
  schema?: JsonObject,
  texts: unknown[] = [],
): string | undefined {
  if (!structure.startsWith('{')) return undefined
  const members = membersOf(structure)
  const places: [string, string][] = [['yesonce', words]]
  for (const [key, json] of members) {
    const text = json.startsWith('"') && JSON.parse(json)
    if (text !== false && texts.includes(text)) places.push([key, `${text}\n\n${words}`])
  }
  return places
    .slice(0, 2)
    .map(([key, text]) => objectOf(new Map([...members, [key, JSON.stringify(text)]])))
    .find((candidate) => fits(candidate, schema))
}
