import { type ReactNode, useMemo } from 'react'
import { changesBetween } from './changes.ts'
import { Text } from './Text.tsx'

/** The sign also keeps a line's indentation from being taken for padding. */
const LOOKS = {
  added: ['ins', '+'],
  removed: ['del', '−'],
  kept: ['div', '·'],
  folded: ['em', '⋮'],
} as const

export function Diff({ before, after }: { before: unknown; after: unknown }): ReactNode {
  const changes = useMemo(() => changesBetween(before, after), [before, after])
  return (
    <div className="diff mono">
      {changes.map(({ kind, lines }, index) => {
        const [Line, sign] = LOOKS[kind]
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
