import { type ReactNode, useId } from 'react'
import { useTitle } from '../lib/title.ts'

interface Props {
  title: string
  description?: ReactNode
  /** Controls at the end of the heading's line. */
  actions?: ReactNode
  children: ReactNode
}

export function Page({ title, description, actions, children }: Props): ReactNode {
  useTitle(title)
  return (
    <div className="page">
      <div className="page-header">
        <div className="stack tight">
          <h1>{title}</h1>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  )
}

export function Section({ title, description, actions, children }: Props): ReactNode {
  const id = useId()
  return (
    <section className="section" aria-labelledby={id}>
      <div className="section-header">
        <div>
          <h2 id={id}>{title}</h2>
          {description && <p className="muted small">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  )
}
