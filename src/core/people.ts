export interface Person {
  name: string
  email?: string | undefined
  roles: readonly string[]
  manager?: string | undefined
  /** A suspended person can decide nothing, and their earlier votes stop counting. */
  suspended?: boolean | undefined
}

/** Everyone the gateway knows now, by name. */
export type Directory = ReadonlyMap<string, Person>

/** Who is asking. */
export type Caller =
  | {
      kind: 'agent'
      name: string /** The person that the token is pinned to. */
      pinnedTo?: string | undefined
    }
  | { kind: 'person'; name: string; roles: readonly string[]; via: 'token' | 'session' | 'slack' }

export type AgentCaller = Extract<Caller, { kind: 'agent' }>
export type PersonCaller = Extract<Caller, { kind: 'person' }>

/** The actor of entries that nobody asked for, such as an expiry. No person or agent may take this name. */
export const GATEWAY = 'yesonce'

export function seesEverything(caller: Caller): boolean {
  return caller.kind === 'person' && (caller.roles.includes('admin') || caller.roles.includes('auditor'))
}
