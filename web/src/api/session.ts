import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import { createContext, useContext } from 'react'
import type { Me } from '../../../src/contract/identity.ts'
import { get, hasCode } from './client.ts'
import { SESSION_KEY } from './queries.ts'

/** Null when signed out. */
export function useSession(): UseQueryResult<Me | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () =>
      get<Me>('/v1/me').catch((error) => {
        if (hasCode(error, 'unauthorized')) return null
        throw error
      }),
  })
}

export const MeContext = createContext<Me | null>(null)

/** The signed-in person. Only the sign-in page is drawn without one. */
export function useMe(): Me {
  return useContext(MeContext) as Me
}

export function useMayAudit(): boolean {
  return useMe().roles.some((role) => role === 'admin' || role === 'auditor')
}
