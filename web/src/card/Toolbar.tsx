import { ChevronLeft, ScrollText, Waypoints } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { ActionView } from '../../../src/contract/actions.ts'
import { StatusBadge } from '../actions/Status.tsx'
import { useMayAudit } from '../api/session.ts'
import { runLink, storyLink } from '../lib/links.ts'
import { TimeLeft } from '../ui/Time.tsx'

export function Toolbar({ action }: { action?: ActionView }): ReactNode {
  const mayAudit = useMayAudit()
  return (
    <div className="toolbar">
      <Link href="/" className="button quiet back" aria-label="Back to approvals">
        <ChevronLeft />
      </Link>
      {action && (
        <>
          <StatusBadge status={action.status} />
          {action.status === 'pending_approval' && <TimeLeft until={action.expires_at} />}
          <span className="grow" />
          {action.run_id !== null && (
            <Link href={runLink(action.agent, action.run_id)} className="button quiet">
              <Waypoints />
              <span className="wide-caption">Run</span>
            </Link>
          )}
          {mayAudit && (
            <Link href={storyLink(action.action_id)} className="button quiet">
              <ScrollText />
              <span className="wide-caption">Audit trail</span>
            </Link>
          )}
        </>
      )}
    </div>
  )
}
