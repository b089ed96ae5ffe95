import { Ban, Check, CircleStop, CircleX, Clock, Hourglass, Loader, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RunSummary } from '../../../src/contract/runs.ts'
import { Badge } from '../ui/Badge.tsx'
import type { Tone } from '../ui/tone.ts'

const STATUS: Record<RunSummary['status'], { label: string; tone: Tone; icon: LucideIcon }> = {
  running: { label: 'Running', tone: 'accent', icon: Loader },
  approval_required: { label: 'Approval required', tone: 'warn', icon: Hourglass },
  completed: { label: 'Completed', tone: 'good', icon: Check },
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  stopped: { label: 'Stopped', tone: 'bad', icon: CircleStop },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  expired: { label: 'Expired', tone: 'neutral', icon: Clock },
}

export function RunStatus({ status }: { status: RunSummary['status'] }): ReactNode {
  const { label, tone, icon } = STATUS[status]
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  )
}
