import { FileText, ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Card } from '../../../src/contract/inbox/card.ts'
import { LONGEST_OPEN, passagesOf } from '../../../src/contract/inbox/passages.ts'
import { formatCount } from '../lib/format.ts'
import { type Range, Text } from '../text/Text.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'
import { Section } from '../ui/Page.tsx'

interface Props {
  source: string
  text: string
  marks?: readonly Range[]
  untrusted?: boolean
}

function Source({ source, text, marks = [], untrusted }: Props): ReactNode {
  const whole = <Text highlights={marks}>{text}</Text>
  return (
    <figure className="source panel">
      <figcaption className="toned" data-tone={untrusted ? 'warn' : 'neutral'}>
        {untrusted ? <ShieldAlert /> : <FileText />}
        <Text>{source}</Text>
      </figcaption>
      <blockquote className="padded stack">
        {text.length <= LONGEST_OPEN ? (
          whole
        ) : (
          <>
            {passagesOf(text, marks).map((passage, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the passages hold no state
              <p key={index}>
                <Text highlights={[passage.mark]}>{passage.text}</Text>
              </p>
            ))}
            <Disclosure summary={`All ${formatCount(text.length)} characters`}>{whole}</Disclosure>
          </>
        )}
      </blockquote>
    </figure>
  )
}

export function Sources({ card }: { card: Card }): ReactNode {
  const evidence = card.evidence.filter((item) => !item.untrusted)
  return (
    <>
      {card.tainted && (
        <Section
          title="Untrusted content"
          description="The agent read this before it asked. Anyone could have written it, so it may be steering the agent."
        >
          {card.untrusted_incomplete && (
            <Callout tone="warn">
              The run read more than a card can search, so a value may lack its mark.
            </Callout>
          )}
          {card.untrusted.map(({ source, text }, index) => (
            <Source
              // biome-ignore lint/suspicious/noArrayIndexKey: marks refer to a source by its index
              key={index}
              source={source}
              text={text}
              marks={card.marks.filter((mark) => mark.source === index)}
              untrusted
            />
          ))}
        </Section>
      )}
      {evidence.length > 0 && (
        <Section title="Evidence" description="What led here, as the agent reports it.">
          {evidence.map(({ source, text }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: evidence never changes
            <Source key={index} source={source} text={text} />
          ))}
        </Section>
      )}
    </>
  )
}
