import { applyEdits, format } from 'jsonc-parser'
import { type ReactNode, useMemo, useState } from 'react'
import { type Range, Text } from './Text.tsx'

const LONGEST_INDENTED = 50_000

/** Where each of `needles` first stands in `text`. */
export function rangesOf(text: string, needles: readonly string[]): Range[] {
  return needles
    .map((needle) => ({ start: text.indexOf(needle), end: text.indexOf(needle) + needle.length }))
    .filter(({ start }) => start >= 0)
}

export function isJsonText(text: string): boolean {
  if (!/^[[{]/.test(text)) return false
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** Changes spacing alone. Parsing and writing again would round numbers and drop repeated keys. */
function indented(text: string): string {
  if (text.length > LONGEST_INDENTED || text.includes('\n') || !isJsonText(text)) return text
  return applyEdits(text, format(text, undefined, { insertSpaces: true, tabSize: 2, eol: '\n' }))
}

/** A block that wraps and never scrolls or cuts, so that its last line is as plain as its first. */
export function Code({ children, marked = [] }: { children: string; marked?: readonly string[] }): ReactNode {
  const [exact, setExact] = useState(false)
  const readable = useMemo(() => indented(children), [children])
  const text = exact ? children : readable
  return (
    <div className="code">
      {readable !== children && (
        <button type="button" className="code-toggle" onClick={() => setExact(!exact)}>
          {exact ? 'Indent' : 'Show exact'}
        </button>
      )}
      <pre>
        <Text highlights={rangesOf(text, marked)}>{text}</Text>
      </pre>
    </div>
  )
}
