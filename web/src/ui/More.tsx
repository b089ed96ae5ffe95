import type { ReactNode } from 'react'
import type { Pages } from '../api/pages.ts'
import { Button } from './Button.tsx'

export function More({
  pages,
  children = 'Show more',
}: {
  pages: Pages<unknown>
  children?: string
}): ReactNode {
  return (
    pages.hasNextPage && (
      <div className="more">
        <Button disabled={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
          {children}
        </Button>
      </div>
    )
  )
}
