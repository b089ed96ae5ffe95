import {
  ChartNoAxesColumn,
  Ellipsis,
  Inbox,
  ListChecks,
  type LucideIcon,
  ScrollText,
  ToggleLeft,
  Waypoints,
  Wrench,
} from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { InboxPage } from '../../../src/contract/inbox/list.ts'
import type { QueuePage } from '../../../src/contract/inbox/reviews.ts'
import type { SecondReviews } from '../../../src/contract/oversight.ts'
import { countOf } from '../api/pages.ts'
import { useGet } from '../api/queries.ts'
import { useMayAudit, useMe } from '../api/session.ts'
import { titleCount } from '../lib/title.ts'
import { Dialog } from '../ui/Dialog.tsx'

interface Props {
  href: string
  icon: LucideIcon
  count?: string
  children: string
}

function Destination({ href, icon: Icon, count, children }: Props): ReactNode {
  const [path] = useLocation()
  const current = path === href || path.startsWith(href === '/' ? '/actions/' : `${href}/`)
  return (
    <Link href={href} className="destination" aria-current={current ? 'page' : undefined}>
      <Icon />
      <span className="grow">{children}</span>
      {count && <span className="count numeric">{count}</span>}
    </Link>
  )
}

/** In the sidebar on a desk, and behind "More" on a phone. */
function Elsewhere(): ReactNode {
  const { name } = useMe()
  const secondReviews = useGet<SecondReviews>('/v1/second-reviews').data?.count
  const [path] = useLocation()
  return (
    <>
      <Destination href="/tools" icon={Wrench}>
        Tools
      </Destination>
      <Destination href="/controls" icon={ToggleLeft}>
        Controls
      </Destination>
      <Destination
        href="/oversight"
        icon={ChartNoAxesColumn}
        count={secondReviews ? String(secondReviews) : undefined}
      >
        Oversight
      </Destination>
      {useMayAudit() && (
        <Destination href="/audit" icon={ScrollText}>
          Audit
        </Destination>
      )}
      <Link
        href="/account"
        className="destination account"
        aria-current={path === '/account' ? 'page' : undefined}
      >
        <span className="avatar" aria-hidden="true">
          {name.slice(0, 1)}
        </span>
        <span className="grow">{name}</span>
        <span className="muted small">Account</span>
      </Link>
    </>
  )
}

export function Navigation(): ReactNode {
  const [path] = useLocation()
  const [moreAt, setMoreAt] = useState<string | null>(null)
  if (moreAt !== null && moreAt !== path) setMoreAt(null)
  const waiting = countOf(useGet<InboxPage>('/v1/inbox', { limit: 1 }, { live: true }).data)
  const toReview = countOf(useGet<QueuePage>('/v1/review-queue', { limit: 1 }, { live: true }).data)
  useEffect(() => {
    titleCount.set(waiting)
    return () => titleCount.set('')
  }, [waiting])

  return (
    <nav className="navigation" aria-label="Main">
      <a className="button skip" href="#main">
        Skip to content
      </a>
      <p className="brand">
        <img src="/icon.svg" alt="" width={22} height={22} />
        yesonce
      </p>
      <Destination href="/" icon={Inbox} count={waiting}>
        Approvals
      </Destination>
      <Destination href="/review" icon={ListChecks} count={toReview}>
        Review
      </Destination>
      <Destination href="/runs" icon={Waypoints}>
        Runs
      </Destination>
      <div className="elsewhere">
        <Elsewhere />
      </div>
      <button type="button" className="destination more-button" onClick={() => setMoreAt(path)}>
        <Ellipsis />
        More
      </button>
      {moreAt !== null && (
        <Dialog title="More" onClose={() => setMoreAt(null)}>
          <div className="more-menu">
            <Elsewhere />
          </div>
        </Dialog>
      )}
    </nav>
  )
}
