import { ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useRoute } from 'wouter'
import type { Row } from '../../../src/contract/inbox/list.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'

const LONGEST = 300

interface Props {
  row: Pick<Row, 'action_id' | 'summary' | 'agent' | 'requester'> & { untrusted?: boolean }
  checkbox?: ReactNode
  note?: string
  gone?: boolean
  children: ReactNode
}

/** Its height never depends on its state, so a change in one row moves no other. */
export function RequestRow({ row, checkbox, note, gone, children }: Props): ReactNode {
  const href = actionLink(row.action_id)
  const [current] = useRoute(href)
  return (
    <li className={gone ? 'request-row gone' : 'request-row'}>
      {checkbox}
      <Link href={href} aria-current={current ? 'page' : undefined}>
        <span className="request-summary">
          <Text>{row.summary.slice(0, LONGEST)}</Text>
        </span>
        <span className="request-meta">
          {row.untrusted && (
            <ShieldAlert className="toned" data-tone="warn" role="img" aria-label="Read untrusted content" />
          )}
          <span className="grow">
            {note && <strong>{note} · </strong>}
            {row.agent}
            {row.requester && ` for ${row.requester.name}`}
          </span>
          {children}
        </span>
      </Link>
    </li>
  )
}
