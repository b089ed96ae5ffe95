import type { ReactNode } from 'react'

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <dl className="stats">{children}</dl>
}

export function Stat({
  label,
  value,
  note,
}: {
  label: string
  value: ReactNode
  note?: ReactNode
}): ReactNode {
  return (
    <div className="stat panel padded">
      <dt>{label}</dt>
      <dd className="stat-value">{value}</dd>
      {note && <dd className="muted small">{note}</dd>}
    </div>
  )
}
