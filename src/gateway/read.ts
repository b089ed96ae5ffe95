import type { ActionQuery } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import type { Action } from '../core/action.ts'
import { canSee, labelsOf } from '../core/audience.ts'
import { type Caller, seesEverything } from '../core/people.ts'
import { mayDecide } from '../core/quorum.ts'
import { isUnsent } from '../core/step.ts'
import { type ActionFilter, newestActions, soonestActions } from '../store/actions.ts'
import { periodOf } from './audit/period.ts'
import type { Gateway } from './gateway.ts'
import { apply } from './record.ts'
import { noSuchAction, onAction } from './scope.ts'
import { directoryAt } from './settings.ts'

/** Rows are fetched this many at a time, and a page ends early once it holds this much text. */
const FETCH = 64
const PAGE_CHARACTERS = 16_000_000

export async function readAction(gateway: Gateway, caller: Caller, id: string): Promise<Action> {
  const action = await gateway.store.getAction(id)
  if (!action || !canSee(caller, action)) throw noSuchAction()
  if (!isUnsent(action) || gateway.store.now() < action.expires_at) return action
  return onAction(gateway, id, (scope, overdue) => apply(scope, overdue, { type: 'tick' }))
}

export const lacksResult = ({ truncated, result }: Action): boolean =>
  truncated === true && result === undefined

async function withWholeResult({ store }: Gateway, action: Action): Promise<Action> {
  return lacksResult(action) ? ((await store.getAction(action.id)) as Action) : action
}

function sizeOf({ arguments: args, original_arguments, context, result }: Action): number {
  return JSON.stringify([args, original_arguments, context]).length + (result?.length ?? 0)
}

/** A run's latest actions, newest first. Once there is a page's worth of results, large ones are left out. */
export async function actionsOfRun(
  gateway: Gateway,
  agent: string,
  run_id: string,
  most: number,
): Promise<Action[]> {
  const actions: Action[] = []
  let characters = 0
  let page: Action[]
  do {
    page = await newestActions(
      gateway.store.db,
      { agent, run_id, smallResultsOnly: true },
      FETCH,
      actions.at(-1)?.id,
    )
    for (const found of page) {
      if (actions.length === most || characters > 4 * PAGE_CHARACTERS) return actions
      const action = characters < PAGE_CHARACTERS ? await withWholeResult(gateway, found) : found
      actions.push(action)
      characters += sizeOf(action)
    }
  } while (page.length === FETCH)
  return actions
}

export async function listActions(
  gateway: Gateway,
  caller: Caller,
  query: ActionQuery,
): Promise<{ actions: Action[]; next_cursor: string | null }> {
  const { store, loaded } = gateway
  const approver =
    query.approver === undefined
      ? undefined
      : directoryAt(loaded, store.settings, store.now()).get(query.approver)
  if (query.approver !== undefined && !approver) {
    throw new YesonceError(
      'invalid_request',
      `approver names "${query.approver}", who is not among the gateway's people.`,
    )
  }
  if (query.order === 'expiry' && query.status !== undefined && query.status !== 'pending_approval') {
    throw new YesonceError('invalid_request', 'order=expiry lists waiting actions only. Leave status out.')
  }
  const isAgent = caller.kind === 'agent'
  if (isAgent && query.agent !== undefined && query.agent !== caller.name)
    return { actions: [], next_cursor: null }
  const viewer = isAgent || seesEverything(caller) ? approver : caller
  const filter: ActionFilter = {
    status: query.status,
    tool: query.tool,
    run_id: query.run_id,
    agent: isAgent ? caller.name : query.agent,
    ...periodOf(query),
    labels: viewer && labelsOf(viewer),
    withoutDrills: isAgent,
    smallResultsOnly: true,
  }
  const belongs = (action: Action): boolean =>
    canSee(caller, action) &&
    (!approver || mayDecide(action, approver) || action.decisions.some(({ by }) => by === approver.name))
  const cursorOf = ({ id, expires_at }: Action): string =>
    query.order === 'expiry' ? `${id}.${expires_at}` : id

  const actions: Action[] = []
  let cursor = query.cursor
  let characters = 0
  for (let fetches = 0; fetches < 20; fetches++) {
    const size = Math.min(query.limit - actions.length + 1, FETCH)
    const fetched = await fetchAfter(gateway, filter, query.order, size, cursor)
    for (const action of fetched) {
      if (actions.length === query.limit || characters > PAGE_CHARACTERS)
        return { actions, next_cursor: cursor ?? null }
      cursor = cursorOf(action)
      if (!belongs(action)) continue
      const whole = await withWholeResult(gateway, action)
      actions.push(whole)
      characters += sizeOf(whole)
    }
    if (fetched.length < size) return { actions, next_cursor: null }
  }
  return { actions, next_cursor: cursor ?? null }
}

function fetchAfter(
  { store }: Gateway,
  filter: ActionFilter,
  order: ActionQuery['order'],
  size: number,
  cursor?: string,
): Promise<Action[]> {
  const [, id, expiry] = /^(act_[0-9a-f]+)(?:\.(\d{1,15}))?$/.exec(cursor ?? '') ?? []
  if (cursor !== undefined && (id === undefined || (order === 'expiry') !== (expiry !== undefined))) {
    throw new YesonceError(
      'invalid_request',
      'This cursor is not from this list. Send the next_cursor of the page before.',
    )
  }
  if (order === 'newest') return newestActions(store.db, filter, size, id)
  return soonestActions(
    store.db,
    filter,
    size,
    id === undefined ? undefined : { id, expires_at: Number(expiry) },
  )
}
