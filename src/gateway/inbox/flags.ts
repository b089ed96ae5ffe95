import type { Flag, Mark, UntrustedSource } from '../../contract/inbox/card.ts'
import type { Action } from '../../core/action.ts'
import { readRun } from '../../store/runs.ts'
import type { Gateway } from '../gateway.ts'
import { disguisedPaths } from './disguised.ts'
import { catchUp, recall } from './history.ts'
import { markProvenance } from './provenance.ts'
import { untrustedContent } from './untrusted.ts'
import { findFlags, MOST_OF_A_KIND } from './unusual.ts'
import { historyKeys, watchedIn } from './watch.ts'

/** Where a call's values came from. */
export interface Origins {
  userRequest: string | null
  sources: UntrustedSource[]
  marks: Mark[]
  complete: boolean
}

export async function originsOf(gateway: Gateway, action: Action): Promise<Origins> {
  const { agent, run_id: id, context, erased } = action
  const [run, { sources, complete }] = await Promise.all([
    id === null || erased ? undefined : readRun(gateway.store.db, { agent, id }),
    untrustedContent(gateway, action),
  ])
  // A run's request is set once, at its start. A call could carry one that the agent wrote after it was misled.
  const userRequest = run?.user_request ?? context?.user_request ?? null
  const found = await markProvenance(action.arguments, sources, userRequest ?? '')
  return { userRequest, sources, marks: found.marks, complete: complete && found.complete }
}

/** `isBehind` says that the latest calls were not compared yet. */
export async function inspect(
  gateway: Gateway,
  action: Action,
): Promise<Origins & { flags: Flag[]; isBehind: boolean }> {
  const isBehind = !(await catchUp(gateway))
  const args = action.arguments
  const watch = gateway.policy.tool(action.tool)?.entry.watch ?? {}
  const watched = watchedIn(args, watch)
  const [origins, past] = await Promise.all([
    originsOf(gateway, action),
    recall(gateway, watched, historyKeys(action.tool, args, watched, watch)),
  ])
  const hideAmounts = action.redact !== undefined
  const disguised = await disguisedPaths(args, MOST_OF_A_KIND + 1)
  const now = gateway.store.now()
  const flags = findFlags({ args, watch, watched, past, ...origins, disguised, hideAmounts, now })
  return { ...origins, flags, isBehind }
}

/** No flag's text quotes an argument's value. */
export async function flagsOf(gateway: Gateway, action: Action): Promise<Flag[]> {
  return (await inspect(gateway, action)).flags
}
