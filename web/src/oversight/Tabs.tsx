import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { SecondReviews } from '../../../src/contract/oversight.ts'
import { useGet } from '../api/queries.ts'
import { Badge } from '../ui/Badge.tsx'

export function Tabs({ current }: { current: 'overview' | 'month' | 'second' }): ReactNode {
  const owed = useGet<SecondReviews>('/v1/second-reviews').data?.count ?? 0
  const marked = (tab: typeof current): 'page' | undefined => (tab === current ? 'page' : undefined)
  return (
    <nav className="oversight-tabs" aria-label="Oversight">
      <Link href="/oversight" aria-current={marked('overview')}>
        Overview
      </Link>
      <Link href="/oversight/months/last" aria-current={marked('month')}>
        Monthly review
      </Link>
      <Link href="/oversight/second-reviews" aria-current={marked('second')}>
        Second reviews {owed > 0 && <Badge tone="accent">{owed}</Badge>}
      </Link>
    </nav>
  )
}
