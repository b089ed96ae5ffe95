import type { Action } from '../../core/action.ts'
import { GATEWAY, type Person } from '../../core/people.ts'
import { mayDecide, voters } from '../../core/quorum.ts'
import { apply } from '../../gateway/record.ts'
import type { Scope } from '../../gateway/scope.ts'
import { isAtSittingCap } from '../../gateway/sitting.ts'
import { type Route, replaceRoutes, routesOf } from '../../store/notify/routes.ts'
import { type News, Queue } from '../outbox/queue.ts'
import { assign, isAvailable, type Staff } from './assign.ts'
import { awayAt } from './away.ts'
import { admittedBy, approversAt, escalationOf, type Passing, pendingSteps } from './steps.ts'

const TURNS = 'turns'
/** A sitting ends without an entry, so a seat that a cap left vacant is looked at again. */
const VACANCY_CHECK = 60_000

export interface PassedUp extends Passing {
  by: string
  note: string
}

/**
 * Brings routes up to date with their actions, the people and the clock, within one command. Doing so twice
 * changes nothing, so the log, the timers and a reader can all ask for it.
 */
export class Router {
  readonly queue: Queue
  readonly #scope: Scope
  readonly #staff: Staff & { turns: Map<string, number> }
  readonly #before: Map<string, Route>
  readonly #after: Route[] = []
  #lastTurn: number

  /** `ids` are all the actions that will be routed. */
  static async open(scope: Scope, ids: readonly string[]): Promise<Router> {
    const { tx, directory, loaded } = scope
    const capped = new Set<string>()
    if (ids.length > 0 && loaded.config.routing.max_per_sitting !== undefined) {
      for (const name of directory.keys()) if (await isAtSittingCap(tx, loaded.config, name)) capped.add(name)
    }
    const turns = new Map(await tx.getMark<[string, number][]>(TURNS))
    const staff = { directory, away: awayAt(tx.settings, tx.now), capped, turns }
    return new Router(scope, staff, await routesOf(await tx.sql(), ids))
  }

  private constructor(
    scope: Scope,
    staff: Staff & { turns: Map<string, number> },
    before: Map<string, Route>,
  ) {
    this.queue = new Queue(scope.tx, scope.directory, scope.loaded.config)
    this.#scope = scope
    this.#staff = staff
    this.#before = before
    this.#lastTurn = Math.max(0, ...staff.turns.values())
  }

  storedRoute(id: string): Route | undefined {
    return this.#before.get(id)
  }

  async route(found: Action, passedUp?: PassedUp): Promise<void> {
    const { tx, directory } = this.#scope
    const stored = this.#before.get(found.id)
    if (found.status !== 'pending_approval' || tx.now >= found.expires_at) {
      if (stored && found.drill && found.decisions.length > 0) {
        await this.#tell(found, { kind: 'drill', people: stored.told, rooms: true })
      }
      return
    }
    const edits = found.decisions.filter(({ type }) => type === 'edit').length
    const isNew = stored?.edits !== edits
    const route: Route = { ...blankRoute(found.id), ...stored, edits, ...(isNew && { told: [] }) }
    const toldEarlier = route.told

    let action = found
    if (passedUp) {
      route.passed = [...route.passed, passedUp.by]
      action = await this.#escalate(action, route, passedUp)
    }
    await this.#assign(action, route, isNew, passedUp)
    for (let step = pendingSteps(action, directory)[0]; step && step.at <= tx.now; ) {
      const assigned = route.assigned.map(({ person }) => person)
      const escalation = escalationOf(step, action, directory, approversAt(step, action, directory, assigned))
      action = await this.#escalate(action, route, { escalation })
      if (route.vacant) await this.#assign(action, route, false)
      step = pendingSteps(action, directory)[0]
    }
    if (!route.reminded && tx.now >= this.#reminderTime(action)) {
      route.reminded = true
      const isJustTold = (name: string): boolean => route.told.includes(name) && !toldEarlier.includes(name)
      const people = this.#toRemind(action, route).filter((name) => !isJustTold(name))
      await this.#tellOf(action, route, { kind: 'reminder', people, rooms: !isNew })
    }
    route.due_at = this.#nextLook(action, route)
    this.#after.push(route)
  }

  async save(): Promise<void> {
    const { tx } = this.#scope
    const routes = this.#after.map((route) => ({ ...route, seq: tx.seq }))
    if (routes.length > 0)
      tx.putMark(
        TURNS,
        [...this.#staff.turns].filter(([name]) => this.#staff.directory.has(name)),
      )
    await replaceRoutes(await tx.sql(), [...this.#before.keys()], routes)
    await this.queue.save()
  }

  async #assign(action: Action, route: Route, isNew: boolean, { escalation }: Passing = {}): Promise<void> {
    const kept = route.assigned
    const first = escalation
      ? admittedBy(escalation, action, this.#staff.directory).map(({ name }) => name)
      : []
    Object.assign(route, assign(action, this.#staff, { kept, first, last: route.passed }))
    for (const { person, standing_in_for } of route.assigned) {
      if (!kept.some((old) => old.person === person))
        this.#staff.turns.set(standing_in_for ?? person, ++this.#lastTurn)
    }
    const people = route.assigned.map(({ person }) => person).filter((name) => !route.told.includes(name))
    await this.#tellOf(action, route, { kind: 'request', people, rooms: isNew })
  }

  async #escalate(
    before: Action,
    route: Route,
    { by, note, escalation, watchers }: Partial<PassedUp>,
  ): Promise<Action> {
    const { action } = await apply(this.#scope, before, {
      type: 'escalate',
      actor: by ?? GATEWAY,
      escalation,
      watchers,
      note,
    })
    const admitted = escalation
      ? this.#reachable(action, admittedBy(escalation, action, this.#staff.directory))
      : []
    // A note is news even to someone who has heard of the request.
    const people = [...admitted, ...(watchers ?? [])].filter((name) =>
      by ? name !== by : !route.told.includes(name),
    )
    await this.#tellOf(action, route, {
      kind: 'escalated',
      people,
      rooms: people.length > 0,
      seq: this.#scope.tx.seq,
    })
    return action
  }

  /** Those of `people` who are there, and the delegates of the others. If that is nobody, all of them. */
  #reachable(action: Action, people: readonly Person[]): string[] {
    const { away, directory } = this.#staff
    const there = people.flatMap(({ name }) => {
      const person = directory.get(away.get(name) ?? name)
      return person && isAvailable(this.#staff, person.name) && mayDecide(action, person) ? [person.name] : []
    })
    return [...new Set(there.length > 0 ? there : people.map(({ name }) => name))]
  }

  /** Those who were asked and have not answered. With a seat vacant, everyone who could fill it. */
  #toRemind(action: Action, route: Route): string[] {
    const { directory } = this.#staff
    const voted = voters(action, directory)
    const isAwaited = (name: string): boolean =>
      route.assigned.some(({ person }) => person === name) ||
      (route.told.includes(name) && !route.passed.includes(name) && isAvailable(this.#staff, name))
    return [...directory.values()]
      .filter(
        (person) =>
          (route.vacant || isAwaited(person.name)) && mayDecide(action, person) && !voted.includes(person),
      )
      .map(({ name }) => name)
  }

  #reminderTime({ created_at, expires_at }: Action): number {
    const third = Math.ceil((expires_at - created_at) / 3)
    return expires_at - Math.min(third, this.#scope.loaded.config.routing.remind_before ?? third)
  }

  #nextLook(action: Action, { reminded, vacant }: Route): number {
    const times = [action.expires_at, ...pendingSteps(action, this.#staff.directory).map(({ at }) => at)]
    if (!reminded) times.push(this.#reminderTime(action))
    if (vacant && this.#staff.capped.size > 0) times.push(this.#scope.tx.now + VACANCY_CHECK)
    return Math.min(...times)
  }

  #tellOf(action: Action, route: Route, news: Omit<News, 'action'>): Promise<void> {
    const { now } = this.#scope.tx
    route.told = [...new Set([...route.told, ...news.people])]
    return this.#tell(action, { ...news, notAfter: now + Math.floor((action.expires_at - now) / 3) })
  }

  #tell(action: Action, news: Omit<News, 'action'>): Promise<void> {
    // A drill's requester never asked for it.
    const people = news.people.filter((name) => !action.drill || name !== action.requester?.name)
    return this.queue.tell({ ...news, action, people })
  }
}

function blankRoute(action_id: string): Route {
  return {
    action_id,
    due_at: 0,
    seq: 0,
    assigned: [],
    vacant: false,
    told: [],
    edits: 0,
    passed: [],
    reminded: false,
  }
}

export async function reroute(scope: Scope, ids: readonly string[]): Promise<void> {
  const router = await Router.open(scope, ids)
  for (const id of ids) await router.route((await scope.tx.getAction(id)) as Action)
  await router.save()
}
