import {
  Ban,
  Check,
  CircleHelp,
  CircleX,
  Clock,
  Hourglass,
  Loader,
  type LucideIcon,
  MessageSquare,
  X,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { Status } from '../../../src/contract/actions.ts'
import type { DecisionType } from '../../../src/contract/verdict.ts'
import { Badge } from '../ui/Badge.tsx'
import type { Tone } from '../ui/tone.ts'

export const STATUS: Record<Status, { label: string; tone: Tone; icon: LucideIcon }> = {
  pending_approval: { label: 'Approval required', tone: 'warn', icon: Hourglass },
  approved: { label: 'Approved', tone: 'accent', icon: Check },
  executing: { label: 'Running', tone: 'accent', icon: Loader },
  executed: { label: 'Executed', tone: 'good', icon: Check },
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  outcome_unknown: { label: 'Outcome unknown', tone: 'warn', icon: CircleHelp },
  rejected: { label: 'Rejected', tone: 'bad', icon: X },
  answered: { label: 'Answered', tone: 'good', icon: MessageSquare },
  expired: { label: 'Expired', tone: 'neutral', icon: Clock },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  denied: { label: 'Denied', tone: 'bad', icon: Ban },
}

export const DECIDED: Record<DecisionType, string> = {
  approve: 'approved',
  edit: 'edited',
  reject: 'rejected',
  respond: 'answered',
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  const { label, tone, icon } = STATUS[status]
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  )
}
