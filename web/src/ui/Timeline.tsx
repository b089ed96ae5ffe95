import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatTime } from '../lib/format.ts'
import type { Tone } from './tone.ts'
import './timeline.css'

export function Timeline({ children }: { children: ReactNode }): ReactNode {
  return <ol className="timeline">{children}</ol>
}

interface Props {
  icon: LucideIcon
  tone?: Tone
  title: ReactNode
  at: string
  children?: ReactNode
}

export function Moment({ icon: Icon, tone = 'neutral', title, at, children }: Props): ReactNode {
  return (
    <li>
      <span className="timeline-icon" data-tone={tone}>
        <Icon />
      </span>
      <div className="stack tight grow">
        <div className="timeline-title">
          <div className="row">{title}</div>
          <time className="muted small numeric" dateTime={at}>
            {formatTime(at)}
          </time>
        </div>
        {children}
      </div>
    </li>
  )
}
