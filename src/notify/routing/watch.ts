import { every, followLog } from '../../gateway/background.ts'
import type { Gateway, Service } from '../../gateway/gateway.ts'
import { scopeOf, underPolicy } from '../../gateway/scope.ts'
import { ACTIVE_POLICY, directoryAt } from '../../gateway/settings.ts'
import { dueRouteIds, NOBODY, wakeRoutesOf } from '../../store/notify/routes.ts'
import type { Tx } from '../../store/transaction.ts'
import { CURSOR, register, registryIn } from '../registry.ts'
import { awayAt } from './away.ts'
import { handleEntries } from './follow.ts'
import { reroute } from './router.ts'

const INTERVAL = 200
/** Small enough that requests in the same batch hardly wait. */
export const SLICE = 50
const ENTRIES = 150
const STANDINGS = 'standings'

/** Keeps routes and the outbox in step with the log, the people and the clock. */
export async function startRouting(gateway: Gateway): Promise<Service> {
  const { store } = gateway
  let registered = gateway.loaded
  await register(gateway)
  // At once, before another node reads on in the log. If it fails, the loop tries again.
  gateway.events.addEventListener('reload', () => void register(gateway).catch(() => {}))
  let seen: unknown[] = []
  return every(gateway, 'routing', INTERVAL, async () => {
    const { loaded } = gateway
    const { settings } = store
    if (gateway.reloading || settings.values.get(ACTIVE_POLICY) !== loaded.policyVersion) return false
    if (registered !== loaded) await register({ store, loaded })
    registered = loaded

    const people = [directoryAt(loaded, settings, store.now()), awayAt(settings, store.now()).size]
    if (people.some((part, index) => part !== seen[index]))
      await store.write((tx) => wakeChanged(gateway, tx))
    seen = people

    const hasEntries =
      registryIn(store.settings).followsLog &&
      (await followLog(
        gateway,
        CURSOR,
        (tx, entries) => handleEntries(scopeOf(gateway, tx), entries),
        ENTRIES,
      ))
    const due = await dueRouteIds(store.db, store.now(), SLICE)
    if (due.length > 0) await underPolicy(gateway, (scope) => reroute(scope, due))
    return hasEntries || due.length === SLICE
  })
}

/** Wakes the routes of everyone whose roles, suspension or absence changed. */
async function wakeChanged({ loaded }: Gateway, tx: Tx): Promise<void> {
  const away = awayAt(tx.settings, tx.now)
  const standings = new Map(
    [...directoryAt(loaded, tx.settings, tx.now).values()].map(({ name, roles, suspended }) => [
      name,
      JSON.stringify([roles, suspended, away.has(name), away.get(name)]),
    ]),
  )
  const before = new Map(await tx.getMark<[string, string][]>(STANDINGS))
  const changed = [...before]
    .filter(([name, standing]) => standings.get(name) !== standing)
    .map(([name]) => name)
  if (changed.length === 0 && before.size === standings.size) return
  for (const name of [...changed, NOBODY]) await wakeRoutesOf(await tx.sql(), name, tx.now)
  tx.putMark(STANDINGS, [...standings])
}
