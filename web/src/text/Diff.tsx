import { diffLines } from 'diff'
import { type ReactNode, useMemo } from 'react'
import { formatJson } from '../lib/json.ts'
import { Text } from './Text.tsx'

/** With more changed lines than this, both versions are shown whole. */
const MOST_EDITS = 500

export function Diff({ before, after }: { before: unknown; after: unknown }): ReactNode {
  const changes = useMemo(() => {
    const [old, fresh] = [`${formatJson(before)}\n`, `${formatJson(after)}\n`]
    return (
      diffLines(old, fresh, { maxEditLength: MOST_EDITS }) ?? [
        { value: old, added: false, removed: true },
        { value: fresh, added: true, removed: false },
      ]
    )
  }, [before, after])
  return (
    <div className="diff mono">
      {changes.map(({ value, added, removed }, index) => {
        const Line = added ? 'ins' : removed ? 'del' : 'div'
        // The sign also keeps a line's indentation from being taken for padding.
        const sign = added ? '+' : removed ? '−' : '·'
        const lines = value.slice(0, -1).split('\n')
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity and hold no state
          <Line key={index}>
            <Text>{lines.map((line) => `${sign} ${line}`).join('\n')}</Text>
          </Line>
        )
      })}
    </div>
  )
}
