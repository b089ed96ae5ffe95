import { RE2JS } from 're2js'

const MOST_CACHED = 1000
const compiled = new Map<string, RE2JS>()

/** RE2 takes time in proportion to the text, so no argument can stall the gateway. Throws on bad syntax. */
export function linearRegex(pattern: string): RE2JS {
  let regex = compiled.get(pattern)
  if (!regex) {
    regex = RE2JS.compile(pattern)
    // A rule can take its pattern from the arguments.
    if (compiled.size >= MOST_CACHED) compiled.clear()
    compiled.set(pattern, regex)
  }
  return regex
}
