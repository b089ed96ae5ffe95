import { Banknote, CloudUpload, Eye, KeyRound, type LucideIcon, Milestone } from 'lucide-react'
import type { ReactNode } from 'react'
import { Badge } from '../ui/Badge.tsx'

const RISKS: Record<string, { label: string; icon: LucideIcon }> = {
  irreversible: { label: 'Cannot be undone', icon: Milestone },
  money: { label: 'Moves money', icon: Banknote },
  visible: { label: 'Seen by others', icon: Eye },
  access: { label: 'Changes access', icon: KeyRound },
  egress: { label: 'Sends data out', icon: CloudUpload },
}

export function Risks({ risks }: { risks: readonly string[] }): ReactNode {
  return risks.map((risk) => (
    <Badge key={risk} icon={RISKS[risk]?.icon}>
      {RISKS[risk]?.label ?? risk}
    </Badge>
  ))
}
