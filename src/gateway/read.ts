import type { ActionQuery } from '../contract/actions.ts'
import { YesonceError } from '../contract/errors.ts'
import { type Action, isWhole, type Outline } from '../core/action.ts'
import { canSee, labelsOf } from '../core/audience.ts'
import { type Caller, seesEverything } from '../core/people.ts'
import { mayDecide } from '../core/quorum.ts'
import { isUnsent } from '../core/step.ts'
import { type ActionFilter, newestActions, soonestActions } from '../store/actions.ts'
import { bulkOf, lengthOf } from '../store/bulk.ts'
import { periodOf } from './audit/period.ts'
import type { Gateway } from './gateway.ts'
import { apply } from './record.ts'
import { noSuchAction, onAction } from './scope.ts'
import { directoryAt } from './settings.ts'

/** Rows are fetched this many at a time, and a page ends early once it holds this much text. */
const FETCH = 64
const PAGE_CHARACTERS = 4_000_000
/** A run's view has no next page. */
const RUN_CHARACTERS = 16_000_000

export async function readAction(gateway: Gateway, caller: Caller, id: string): Promise<Action> {
  const action = await gateway.store.getAction(id)
  if (!action || !canSee(caller, action)) throw noSuchAction()
  if (!isUnsent(action) || gateway.store.now() < action.expires_at) return action
  return onAction(gateway, id, (scope, overdue) => apply(scope, overdue, { type: 'tick' }))
}

export const lacksResult = ({ truncated, result }: Outline): boolean =>
  truncated === true && result === undefined

/** Reads it again if the list left something out, so it may have changed since it was listed. */
async function whole({ store }: Gateway, listed: Outline): Promise<Action> {
  return isWhole(listed) && !lacksResult(listed) ? listed : ((await store.getAction(listed.id)) as Action)
}

function sizeOf(action: Action): number {
  return lengthOf(bulkOf(action)) + (action.result?.length ?? 0)
}

/** A run's latest actions, newest first. Once it holds much text, large results are left out. */
export async function actionsOfRun(
  gateway: Gateway,
  agent: string,
  run_id: string,
  most: number,
): Promise<Action[]> {
  const actions: Action[] = []
  let characters = 0
  let page: Outline[]
  do {
    page = await newestActions(gateway.store.db, { agent, run_id }, FETCH, actions.at(-1)?.id)
    for (const found of page) {
      if (actions.length === most || characters > 4 * RUN_CHARACTERS) return actions
      const action = characters >= RUN_CHARACTERS && isWhole(found) ? found : await whole(gateway, found)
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
  }
  const status = query.order === 'expiry' ? 'pending_approval' : query.status
  const belongs = (action: Outline): boolean =>
    (status ?? action.status) === action.status &&
    canSee(caller, action) &&
    (!approver || mayDecide(action, approver) || action.decisions.some(({ by }) => by === approver.name))
  const cursorOf = ({ id, expires_at }: Outline): string =>
    query.order === 'expiry' ? `${id}.${expires_at}` : id

  const actions: Action[] = []
  let cursor = query.cursor
  let characters = 0
  for (let fetches = 0; fetches < 20; fetches++) {
    const size = Math.min(query.limit - actions.length + 1, FETCH)
    const fetched = await fetchAfter(gateway, filter, query.order, size, cursor)
    for (const listed of fetched) {
      if (actions.length === query.limit || characters > PAGE_CHARACTERS)
        return { actions, next_cursor: cursor ?? null }
      cursor = cursorOf(listed)
      if (!belongs(listed)) continue
      const action = await whole(gateway, listed)
      if (action !== listed && !belongs(action)) continue
      actions.push(action)
      characters += sizeOf(action)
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
): Promise<Outline[]> {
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
