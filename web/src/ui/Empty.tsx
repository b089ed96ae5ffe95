import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  icon: LucideIcon
  title: string
  children?: ReactNode
}

export function Empty({ icon: Icon, title, children }: Props): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <div className="stack muted">{children}</div>
    </div>
  )
}
