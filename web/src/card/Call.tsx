import { type ReactNode, type Ref, useMemo } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { Arguments } from '../text/Arguments.tsx'
import { Diff } from '../text/Diff.tsx'
import { Text } from '../text/Text.tsx'
import { Section } from '../ui/Page.tsx'

/** `end` is given the place just after the last argument. */
export function Call({ card, end }: { card: Card; end: Ref<HTMLDivElement> }): ReactNode {
  const { tool, arguments: args, original_arguments, digest } = card.action
  const origins = useMemo(
    () => card.marks.map((mark) => ({ ...mark, source: card.untrusted[mark.source]?.source ?? '' })),
    [card.marks, card.untrusted],
  )
  const name = (
    <code className="tool-name">
      <Text>{tool}</Text>
    </code>
  )
  return (
    <>
      <Section title="The exact call" actions={name}>
        <div>
          <Arguments value={args} origins={origins} />
          <div key={digest} ref={end} />
        </div>
      </Section>
      {original_arguments && (
        <Section title="Edited" description="Against what the agent proposed.">
          <Diff before={original_arguments} after={args} />
        </Section>
      )}
    </>
  )
}
