import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from './tone.ts'

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
}

interface Props {
  tone?: Tone
  icon?: LucideIcon
  title?: ReactNode
  role?: 'alert' | 'status'
  children?: ReactNode
}

export function Callout({
  tone = 'neutral',
  icon: Icon = ICONS[tone],
  title,
  role,
  children,
}: Props): ReactNode {
  return (
    <div className="callout" data-tone={tone} role={role}>
      <Icon />
      <div className="stack tight grow">
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  )
}

export function Failure({ error }: { error: Error | null | undefined }): ReactNode {
  return (
    error && (
      <Callout tone="bad" role="alert">
        {error.message}
      </Callout>
    )
  )
}
