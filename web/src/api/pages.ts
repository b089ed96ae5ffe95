import { type InfiniteData, type UseInfiniteQueryResult, useInfiniteQuery } from '@tanstack/react-query'
import { get, type Query } from './client.ts'

export type Pages<T> = UseInfiniteQueryResult<InfiniteData<T>>

/** A list that the gateway hands out a page at a time. */
export function usePages<T extends { next_cursor: string | null }>(
  path: string,
  query: Query = {},
  { live = true } = {},
): Pages<T> {
  return useInfiniteQuery({
    queryKey: ['pages', path, query],
    queryFn: ({ pageParam }) => get<T>(path, { ...query, cursor: pageParam }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next_cursor,
    meta: { live },
  })
}

export function countOf(page: { count: number; count_capped: boolean } | undefined): string {
  return page?.count ? `${page.count}${page.count_capped ? '+' : ''}` : ''
}
