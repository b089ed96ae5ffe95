import { oddSpans, type Span } from '../../contract/inbox/reveal.ts'
import type { JsonObject } from '../../contract/json.ts'
import { leavesOf } from './leaves.ts'
import { Pace } from './pace.ts'

/** A stray space, a no-break space or the joiner in a Persian word is shown, but is no cause for alarm. */
function isAlarming(text: string, { kind, start, end }: Span): boolean {
  const found = text.slice(start, end)
  if (kind === 'padding') return found.length > 120 || found.split('\n').length > 10
  if (kind === 'lookalike') return /[\p{L}\p{N}]/u.test(found)
  const afterForeignLetter = /[^\p{sc=Latin}\P{L}]\p{M}?$/u.test(text.slice(Math.max(0, start - 2), start))
  return !(afterForeignLetter && /^[\u200C-\u200F]$/.test(found))
}

/** The first `most` arguments whose key or value holds hidden or look-alike characters, or padding. */
export async function disguisedPaths(args: JsonObject, most: number): Promise<string[]> {
  const pace = new Pace()
  const paths = new Set<string>()
  for (const { path, value } of leavesOf(args, '', true)) {
    if (pace.isUp) await pace.rest()
    if (typeof value === 'number' || !/[^ -~]| {2}/.test(value)) continue
    for (const span of oddSpans(value)) {
      if (pace.isUp) await pace.rest()
      if (!isAlarming(value, span)) continue
      paths.add(path)
      break
    }
    if (paths.size === most) break
  }
  return [...paths]
}
