import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query'
import { get, hasCode, type Query } from './client.ts'

export const SESSION_KEY = ['session']

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error) {
      if (hasCode(error, 'unauthorized')) void queryClient.invalidateQueries({ queryKey: SESSION_KEY })
    },
  }),
  defaultOptions: {
    queries: { retry: (count, error) => count < 2 && hasCode(error, 'unavailable'), networkMode: 'always' },
    // A decision made offline must fail now, not be sent whenever the network returns.
    mutations: { networkMode: 'always' },
  },
})

interface Options {
  /** Read again whenever the gateway reports an event. */
  live?: boolean
  /** Also read again at this interval, in milliseconds. */
  every?: number
  enabled?: boolean
  /** Go on showing the last answer while a changed query loads. */
  keep?: boolean
}

export function useGet<T>(path: string, query: Query = {}, options: Options = {}): UseQueryResult<T> {
  return useQuery({
    queryKey: [path, query],
    queryFn: () => get<T>(path, query),
    enabled: options.enabled,
    refetchInterval: options.every,
    meta: { live: options.live },
    placeholderData: options.keep ? keepPreviousData : undefined,
  })
}

/** A write. Whether it works or is refused, everything on screen is read again. */
export function useChange<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
  onSuccess?: (output: Output, input: Input) => void,
): UseMutationResult<Output, Error, Input> {
  return useMutation({
    mutationFn: change,
    onSuccess,
    // Awaited on success, so that buttons stay disabled until the new state shows. An error shows at once.
    async onSettled(_output, error) {
      const refreshed = queryClient.invalidateQueries()
      if (!error) await refreshed
    },
  })
}
