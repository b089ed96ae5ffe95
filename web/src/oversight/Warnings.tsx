import type { ReactNode } from 'react'
import type { Report, Warning } from '../../../src/contract/oversight.ts'
import { WARNING_TITLES } from '../../../src/contract/oversight-words.ts'
import { useMayAudit } from '../api/session.ts'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Callout } from '../ui/Callout.tsx'
import { Section } from '../ui/Page.tsx'
import { Ago } from '../ui/Time.tsx'

/** The gateway's own sentences mark settings with backticks. */
export function Sentence({ children }: { children: string }): ReactNode {
  return children
    .split(/(`[^`]+`)/)
    .map((part) => (part.startsWith('`') ? <code key={part}>{part.slice(1, -1)}</code> : part))
}

function Kind({ warnings }: { warnings: Warning[] }): ReactNode {
  const [first] = warnings
  return (
    first && (
      <li className="padded warning">
        <h3>
          <Badge tone="warn">{WARNING_TITLES[first.kind]}</Badge>
        </h3>
        <div className="stack tight">
          {warnings.map(({ subject, text, last_at }) => (
            <p key={subject}>
              <strong>
                <Text>{subject}</Text>
              </strong>
              : {text}{' '}
              <span className="muted small">
                Last seen <Ago at={last_at} />
              </span>
            </p>
          ))}
          <p className="muted small">
            Try: <Sentence>{first.try}</Sentence>
          </p>
        </div>
      </li>
    )
  )
}

export function Warnings({ report }: { report: Report }): ReactNode {
  const seesAll = useMayAudit()
  const warnings = [...report.reviewers.flatMap((reviewer) => reviewer.warnings), ...report.warnings]
  return (
    <Section title="Warnings" description="Signs that the process asks too much, or asks the wrong people.">
      {warnings.length === 0 ? (
        <Callout tone="good" title={seesAll ? 'No warnings' : 'No warnings about you, or about any tool'}>
          A warning takes at least 20 decisions. Only drills can show that a slow yes was read.
        </Callout>
      ) : (
        <ul className="panel divided">
          {Object.keys(WARNING_TITLES).map((kind) => (
            <Kind key={kind} warnings={warnings.filter((warning) => warning.kind === kind)} />
          ))}
        </ul>
      )}
    </Section>
  )
}
