import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { Flag } from '../../../src/contract/inbox/card.ts'
import { plural } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'

const TITLES: Record<Flag['kind'], string> = {
  untrusted_value: 'From untrusted content',
  unusual_amount: 'Unusual amount',
  new_recipient: 'First-time recipient',
  changed_account: 'Changed account',
  repeated: 'Made before',
  rejected_before: 'Rejected before',
  hidden_characters: 'Hidden characters',
}

export interface Acknowledgement {
  ids: string[]
  missing: number
  toggle: (id: string) => void
}

/** Ticks hold only for `subject`, the arguments they were given for. */
export function useAcknowledgement(flags: readonly Flag[], subject: string): Acknowledgement {
  const [ticked, setTicked] = useState({ subject, ids: [] as string[] })
  const ids = ticked.subject === subject ? ticked.ids : []
  return {
    ids,
    missing: flags.filter((flag) => !ids.includes(flag.id)).length,
    toggle: (id) =>
      setTicked({ subject, ids: ids.includes(id) ? ids.filter((own) => own !== id) : [...ids, id] }),
  }
}

function Explanation({ flag: { path, text, action_id } }: { flag: Flag }): ReactNode {
  const subject = path && text.startsWith(`${path} `) ? path : null
  return (
    <span className="flag-text">
      {subject && (
        <>
          <code>
            <Text>{subject}</Text>
          </code>{' '}
        </>
      )}
      <Text>{subject ? text.slice(subject.length + 1) : text}</Text>{' '}
      {action_id && (
        <Link href={actionLink(action_id)} className="nowrap">
          Earlier call
        </Link>
      )}
    </span>
  )
}

interface Props {
  flags: readonly Flag[]
  /** Given where the reader can still say yes. */
  acknowledgement?: Acknowledgement
}

export function Flags({ flags, acknowledgement }: Props): ReactNode {
  if (flags.length === 0) return null
  const Row = acknowledgement ? 'label' : 'div'
  return (
    <div className="flags">
      <h2>
        <TriangleAlert />
        {acknowledgement ? `${plural(flags.length, 'flag')} to check` : 'Flagged for the reviewer'}
      </h2>
      <ul>
        {flags.map((flag) => (
          <li key={flag.id}>
            <Row className="flag">
              {acknowledgement && (
                <input
                  type="checkbox"
                  checked={acknowledgement.ids.includes(flag.id)}
                  onChange={() => acknowledgement.toggle(flag.id)}
                />
              )}
              <span>
                <strong>{TITLES[flag.kind]}</strong> <Explanation flag={flag} />
              </span>
            </Row>
          </li>
        ))}
      </ul>
    </div>
  )
}
