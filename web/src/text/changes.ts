import { diffLines } from 'diff'
import { formatCount } from '../lib/format.ts'
import { formatJson } from '../lib/json.ts'

/** With more changed lines than this, both versions are shown whole. */
const MOST_EDITS = 500
/** Unchanged lines that are shown on each side of a change, and how much of each. */
const AROUND = { lines: 3, characters: 200 }

export interface Change {
  kind: 'added' | 'removed' | 'kept' | 'folded'
  lines: string[]
}

/** A string is one line of JSON however long it is, so it is broken at its own lines and sentences. */
function textOf(value: unknown): string {
  const broken = formatJson(value).replace(/\\.|[.!?](?= \S)/g, (match) =>
    match[0] !== '\\' || match === '\\n' ? `${match}\n` : match,
  )
  return `${broken}\n`
}

function kept(lines: string[]): Change {
  const cut = (line: string): string =>
    line.length > AROUND.characters ? `${line.slice(0, AROUND.characters).toWellFormed()}…` : line
  return { kind: 'kept', lines: lines.map(cut) }
}

/** Every changed line whole, with a little of what stands around it. */
export function changesBetween(before: unknown, after: unknown): Change[] {
  const [old, fresh] = [textOf(before), textOf(after)]
  const parts = diffLines(old, fresh, { maxEditLength: MOST_EDITS }) ?? [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ]
  return parts.flatMap(({ value, added, removed }): Change[] => {
    const lines = value.slice(0, -1).split('\n')
    if (added || removed) return [{ kind: added ? 'added' : 'removed', lines }]
    const folded = lines.length - 2 * AROUND.lines
    if (folded <= AROUND.lines) return [kept(lines)]
    return [
      kept(lines.slice(0, AROUND.lines)),
      { kind: 'folded', lines: [`${formatCount(folded)} unchanged lines`] },
      kept(lines.slice(-AROUND.lines)),
    ]
  })
}
