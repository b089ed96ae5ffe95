import { YesonceError } from '../../contract/errors.ts'
import type { Assignments, Routing } from '../../contract/notify.ts'
import type { Action } from '../../core/action.ts'
import { canSee, labelsOf } from '../../core/audience.ts'
import { whyBarred } from '../../core/decide.ts'
import { type Directory, GATEWAY, type Person, type PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import type { Group } from '../../core/verdict.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { readAction } from '../../gateway/read.ts'
import { noSuchAction, underPolicy } from '../../gateway/scope.ts'
import { directoryAt } from '../../gateway/settings.ts'
import { waitingPositions } from '../../store/inbox/waiting.ts'
import { escalationEntries } from '../../store/notify/log.ts'
import { type Route, routesOf } from '../../store/notify/routes.ts'
import { Router, reroute } from './router.ts'
import { describeGroup, type Passing, passingUp, pendingSteps } from './steps.ts'
import { SLICE } from './watch.ts'

const MOST_LISTED = 500

/** Routes whatever the background has not got to, which is everything while nobody follows the log. */
async function currentRoutes(gateway: Gateway, ids: string[]): Promise<Map<string, Route>> {
  const { store } = gateway
  const current = await routesOf(store.db, ids, { now: store.now() })
  const behind = ids.filter((id) => !current.has(id))
  for (let start = 0; start < behind.length; start += SLICE) {
    await underPolicy(gateway, (scope) => reroute(scope, behind.slice(start, start + SLICE)))
  }
  return new Map([...current, ...(await routesOf(store.db, behind))])
}

export async function listAssignments(gateway: Gateway, caller: PersonCaller): Promise<Assignments> {
  const filter = { labels: labelsOf(caller), notRequestedBy: caller.name, tool: undefined, agent: undefined }
  const ids = (await waitingPositions(gateway.store.db, filter, MOST_LISTED, { due: 0, id: '' })).map(
    ({ id }) => id,
  )
  const routes = await currentRoutes(gateway, ids)
  return {
    action_ids: ids.filter((id) => routes.get(id)?.assigned.some(({ person }) => person === caller.name)),
  }
}

function describe(to: Group[] | undefined, watchers: string[] = []): { to: string[]; may_decide: boolean } {
  return { to: to?.map(describeGroup) ?? watchers, may_decide: to !== undefined }
}

function passingFor(
  action: Action,
  route: Route | undefined,
  directory: Directory,
  name: string,
): Passing | YesonceError {
  const barred = whyBarred(action, name, directory)
  if (barred) return new YesonceError('forbidden', barred)
  if (route?.passed.includes(name))
    return new YesonceError('invalid_request', 'You have passed this up already.')
  return (
    passingUp(action, directory, directory.get(name) as Person) ??
    new YesonceError(
      'invalid_request',
      'There is nobody to pass this up to. The tool needs an escalate step, or you a manager.',
    )
  )
}

export async function readRouting(gateway: Gateway, caller: PersonCaller, id: string): Promise<Routing> {
  const { store, loaded } = gateway
  const { status } = await readAction(gateway, caller, id)
  const route = status === 'pending_approval' ? (await currentRoutes(gateway, [id])).get(id) : undefined
  const action = await readAction(gateway, caller, id)
  const directory = directoryAt(loaded, store.settings, store.now())
  const [next] = route ? pendingSteps(action, directory).filter(({ at }) => at < action.expires_at) : []
  const passing = route && passingFor(action, route, directory, caller.name)
  return {
    assigned: route?.assigned ?? [],
    escalations: (await escalationEntries(store.db, id)).map(({ at, actor, facts, content }) => {
      const { to, watchers } = JSON.parse(facts)
      const note = JSON.parse(content ?? '{}').message ?? null
      return { at: timeText(at), by: actor === GATEWAY ? null : actor, note, ...describe(to, watchers) }
    }),
    next_escalation_at: next ? timeText(next.at) : null,
    pass_up:
      !passing || passing instanceof YesonceError ? null : describe(passing.escalation?.to, passing.watchers),
  }
}

export async function passUp(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  note: string,
): Promise<Routing> {
  await underPolicy(gateway, async (scope) => {
    const action = await scope.tx.getAction(id)
    if (!action || !canSee(caller, action)) throw noSuchAction()
    if (action.status !== 'pending_approval' || scope.tx.now >= action.expires_at) {
      throw new YesonceError('not_pending', 'This action no longer waits for a decision.')
    }
    const router = await Router.open(scope, [id])
    const passing = passingFor(action, router.storedRoute(id), scope.directory, caller.name)
    if (passing instanceof YesonceError) throw passing
    await router.route(action, { ...passing, by: caller.name, note })
    await router.save()
  })
  return readRouting(gateway, caller, id)
}
