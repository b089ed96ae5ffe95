import type { ReactNode } from 'react'

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="facts panel divided">{children}</dl>
}

export function Fact({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  )
}
