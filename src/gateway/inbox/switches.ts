import { YesonceError } from '../../contract/errors.ts'
import {
  SWITCH_KINDS,
  type SwitchBoard,
  type SwitchKind,
  type SwitchRequest,
  type SwitchView,
} from '../../contract/inbox/switches.ts'
import type { Directory, Person, PersonCaller } from '../../core/people.ts'
import { belongsTo } from '../../core/quorum.ts'
import { timeText } from '../../core/time.ts'
import type { Gateway } from '../gateway.ts'
import { type Switch, setSwitch, switchesIn } from '../switches.ts'
import { directoryNow } from './seats.ts'

const EVERYTHING = '*'

const WHO_MAY_SET: Record<SwitchKind, string> = {
  pause_all: 'Only an admin can pause everything.',
  pause_agent: "Only the agent's owner or an admin can pause it.",
  pause_tool: "Only the tool's owner, its approvers or an admin can pause it.",
  approve_each: "Only the tool's owner, its approvers or an admin can switch this on.",
  suspend: 'Only their manager or an admin can suspend a person, and nobody can suspend themselves.',
}

type Choice = Pick<Switch, 'kind' | 'target'>

export function switchView({ kind, target, by, at, reason }: Switch): SwitchView {
  return { kind, target: target || EVERYTHING, by, at: timeText(at), reason: reason ?? null }
}

function targetsOf({ loaded, toolbox }: Gateway, directory: Directory, kind: SwitchKind): string[] {
  if (kind === 'pause_all') return [EVERYTHING]
  if (kind === 'pause_agent') return Object.keys(loaded.config.agents)
  return kind === 'suspend' ? [...directory.keys()] : toolbox.list().map(({ name }) => name)
}

function ownerOf(
  { loaded, policy }: Gateway,
  directory: Directory,
  { kind, target }: Choice,
): string | undefined {
  if (kind === 'pause_all') return undefined
  if (kind === 'pause_agent') return loaded.config.agents[target]?.owner
  return kind === 'suspend' ? directory.get(target)?.manager : policy.tool(target)?.entry.owner
}

function isAdmin(person: Person | undefined): boolean {
  return person?.roles.includes('admin') === true
}

function maySet(gateway: Gateway, directory: Directory, person: Person, choice: Choice): boolean {
  const { kind, target } = choice
  // The only admin could otherwise lock themselves out.
  if (person.suspended || (kind === 'suspend' && target === person.name)) return false
  if (isAdmin(person)) return true
  if (kind === 'suspend' && isAdmin(directory.get(target))) return false
  if (person.name === ownerOf(gateway, directory, choice)) return true
  const entry =
    kind === 'pause_tool' || kind === 'approve_each' ? gateway.policy.tool(target)?.entry : undefined
  return (entry ? [entry, ...entry.rules, ...entry.limits] : [])
    .flatMap(({ approvers }) => approvers ?? [])
    .some((approver) => !('manager_of' in approver) && belongsTo(person, approver))
}

/** Lifting loosens, so fewer may do it, and nobody overrules an admin but another. */
function mayLift(gateway: Gateway, directory: Directory, person: Person, set: Switch): boolean {
  if (person.suspended) return false
  if (isAdmin(person) || person.name === set.by) return true
  return person.name === ownerOf(gateway, directory, set) && !isAdmin(directory.get(set.by))
}

export function readSwitchBoard(gateway: Gateway, caller: PersonCaller): SwitchBoard {
  const directory = directoryNow(gateway)
  const person: Person = directory.get(caller.name) ?? caller
  const settable = (kind: SwitchKind): string[] =>
    targetsOf(gateway, directory, kind).filter((target) =>
      maySet(gateway, directory, person, { kind, target }),
    )
  return {
    switches: switchesIn(gateway.store.settings).map((set) => ({
      ...switchView(set),
      can_lift: mayLift(gateway, directory, person, set),
    })),
    can_set: Object.fromEntries(SWITCH_KINDS.map((kind) => [kind, settable(kind)])) as SwitchBoard['can_set'],
    agents: Object.entries(gateway.loaded.config.agents).map(([name, { owner }]) => ({ name, owner })),
    people: [...directory.values()].map(({ name, roles }) => ({ name, roles: [...roles] })),
  }
}

export async function flipSwitch(
  gateway: Gateway,
  caller: PersonCaller,
  request: SwitchRequest,
): Promise<SwitchBoard> {
  const { kind, target, on, reason } = request
  const directory = directoryNow(gateway)
  const person: Person = directory.get(caller.name) ?? caller
  if (person.suspended) throw new YesonceError('forbidden', 'You are suspended. An admin can lift that.')
  const set = switchesIn(gateway.store.settings).find(
    (each) => each.kind === kind && switchView(each).target === target,
  )
  const targets = targetsOf(gateway, directory, kind)
  // A switch outlives its target's entry, and must still be liftable.
  if (!set && !targets.includes(target)) {
    throw new YesonceError(
      'not_found',
      `"${target}" is not a target of ${kind}. It takes: ${targets.slice(0, 30).join(', ')}.`,
    )
  }
  if (on && !maySet(gateway, directory, person, request))
    throw new YesonceError('forbidden', WHO_MAY_SET[kind])
  if (!on && set && !mayLift(gateway, directory, person, set)) {
    throw new YesonceError('forbidden', `${set.by} set this. Ask them or an admin to lift it.`)
  }
  if (on || set)
    await setSwitch(
      gateway,
      { kind, target: kind === 'pause_all' ? '' : target, by: caller.name, reason },
      on,
    )
  return readSwitchBoard(gateway, caller)
}
