import { Fragment, memo, type ReactNode } from 'react'
import { reveal, revealed, type Segment } from '../../../src/contract/inbox/reveal.ts'
import './text.css'

export type Range = { start: number; end: number }

/** Past this many elements a page crawls, so the same labels are written as plain text instead. */
const MOST_SEGMENTS = 1000

const MEANINGS = {
  hidden: 'An invisible character',
  bidi: 'A character that reorders the text around it',
  control: 'A control character',
  padding: 'Blank space that could push text out of sight',
  lookalike: 'A character that imitates another',
}

function highlighted(text: string, offset: number, ranges: readonly Range[]): ReactNode[] {
  const parts: ReactNode[] = []
  let done = 0
  for (const range of ranges) {
    const start = Math.max(range.start - offset, done)
    const end = Math.min(range.end - offset, text.length)
    if (start >= end) continue
    parts.push(text.slice(done, start), <mark key={start}>{text.slice(start, end)}</mark>)
    done = end
  }
  return [...parts, text.slice(done)]
}

function Revealed({ segment }: { segment: Exclude<Segment, { kind: 'text' }> }): ReactNode {
  return (
    <>
      <span className="revealed" title={MEANINGS[segment.kind]}>
        {segment.kind === 'lookalike' && <b>{segment.text}</b>}
        {segment.label}
      </span>
      {segment.kind === 'padding' && segment.text.includes('\n') && '\n'}
    </>
  )
}

interface Props {
  children: string
  highlights?: readonly Range[]
}

/** Text that an agent or a stranger may have written, with everything hidden in it made visible. */
export const Text = memo(function Text({ children, highlights = [] }: Props): ReactNode {
  const segments = reveal(children)
  const ranges = highlights.toSorted((a, b) => a.start - b.start)
  let next = 0
  return (
    <bdi className="text" dir="ltr">
      {segments.length > MOST_SEGMENTS
        ? revealed(children)
        : segments.map((segment) => {
            const offset = next
            next += segment.text.length
            return (
              <Fragment key={offset}>
                {segment.kind === 'text' ? (
                  highlighted(segment.text, offset, ranges)
                ) : (
                  <Revealed segment={segment} />
                )}
              </Fragment>
            )
          })}
    </bdi>
  )
})
