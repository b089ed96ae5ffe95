import type { ReactNode } from 'react'
import { Failure } from './Callout.tsx'

interface Props<T> {
  query: { data: T | undefined; error: Error | null }
  children: (data: T) => ReactNode
}

/** A query's data, or else its error, or else a placeholder. */
export function Loaded<T>({ query, children }: Props<T>): ReactNode {
  if (query.data !== undefined) return children(query.data)
  return query.error ? <Failure error={query.error} /> : <Skeleton />
}

export function Skeleton(): ReactNode {
  return (
    <div className="skeleton" role="status">
      <span className="visually-hidden">Loading</span>
      <i />
      <i />
      <i />
    </div>
  )
}
