import type { Status } from '../contract/actions.ts'
import type { Action, Outline } from '../core/action.ts'
import { GATEWAY } from '../core/people.ts'
import { unchanged } from '../core/step.ts'
import { dueActionIds, newestActions } from '../store/actions.ts'
import { every } from './background.ts'
import { recordAndDispatch } from './dispatch.ts'
import type { Gateway, Service } from './gateway.ts'
import { apply } from './record.ts'
import { type Scope, scopeOf, underPolicy } from './scope.ts'
import { ACTIVE_POLICY } from './settings.ts'
import { pauseOn } from './switches.ts'

const INTERVAL = 200
const UNSENT_INTERVAL = 2000
/** Small enough that requests in the same batch hardly wait. */
const SLICE = 64

/** The one timer behind all deadlines. It also sends what was approved and held back. */
export function startSweep(gateway: Gateway): Service {
  const { store } = gateway
  let checked = { settings: store.settings, at: 0 }
  return every(gateway, 'sweep', INTERVAL, async () => {
    const settings = await store.sync()
    // With no requests coming, only a write can show that the database is back.
    if (store.failing) await store.write((tx) => tx.sql())
    if (settings !== checked.settings || Date.now() - checked.at > UNSENT_INTERVAL) {
      checked = { settings, at: Date.now() }
      if (settings.values.get(ACTIVE_POLICY) === gateway.loaded.policyVersion) await dispatchApproved(gateway)
    }
    return endOverdue(gateway)
  })
}

export function change(
  gateway: Gateway,
  id: string,
  work: (scope: Scope, action: Action) => Promise<unknown>,
): Promise<unknown> {
  return gateway.store.write(async (tx) => work(scopeOf(gateway, tx), (await tx.getAction(id)) as Action), {
    action: id,
  })
}

/** True if there may be more. */
async function endOverdue(gateway: Gateway): Promise<boolean> {
  const ids = await dueActionIds(gateway.store.db, gateway.store.now(), SLICE)
  await Promise.all(
    ids.map((id) => change(gateway, id, (scope, action) => apply(scope, action, { type: 'tick' }))),
  )
  return ids.length === SLICE
}

export async function forEachWith(
  { store }: Gateway,
  status: Status,
  work: (action: Outline) => Promise<unknown> | undefined,
): Promise<void> {
  let page: Outline[] = []
  do {
    page = await newestActions(store.db, { status }, SLICE, page.at(-1)?.id)
    await Promise.all(page.toReversed().map(work))
  } while (page.length === SLICE)
}

function dispatchApproved(gateway: Gateway): Promise<void> {
  return forEachWith(gateway, 'approved', (found) => {
    if (found.kind === 'caller' || pauseOn(gateway.store.settings, found)) return undefined
    return underPolicy(
      gateway,
      async (scope) => {
        const action = (await scope.tx.getAction(found.id)) as Action
        if (action.status === 'approved') await recordAndDispatch(scope, action, unchanged(action))
      },
      { action: found.id },
    )
  })
}

/** At start-up on a database that only one node can serve: whatever was being sent died with the last process. */
export function endInterrupted(gateway: Gateway): Promise<void> {
  const outcome = { status: 'lost', detail: 'The gateway stopped before the answer came.' } as const
  return forEachWith(gateway, 'executing', ({ id, kind }) =>
    kind === 'caller'
      ? undefined
      : change(gateway, id, (scope, action) =>
          apply(scope, action, { type: 'finish', actor: GATEWAY, outcome }),
        ),
  )
}
