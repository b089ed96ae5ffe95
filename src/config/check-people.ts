import type { Seat } from '../contract/verdict.ts'
import { GATEWAY } from '../core/people.ts'
import { describeSeats, emptySeats } from '../core/quorum.ts'
import { directoryOf } from './directory.ts'
import { approversOf, gatesOf } from './entries.ts'
import { type Path, type Problem, stringsIn, unknown } from './problems.ts'
import type { Config } from './schema.ts'

const BUILT_IN_ROLES = ['admin', 'auditor']

/** Every person and role that the file names exists, and every list of approvers can be filled. */
export function* checkPeople(config: Config): Generator<Problem> {
  const people = [...directoryOf(config).values()]
  const signInRoles = new Set(rolesFromSignIn(config))
  const roles = new Set([...people.flatMap((one) => one.roles), ...signInRoles, ...BUILT_IN_ROLES])
  const person = (name: string | undefined, path: Path): Problem[] =>
    name === undefined || name in config.people
      ? []
      : [{ path, text: unknown('person', name, Object.keys(config.people)) }]
  const group = (named: object, path: Path): Problem[] => {
    if ('person' in named) return person(named.person as string, [...path, 'person'])
    if (!('role' in named) || roles.has(named.role as string)) return []
    return [{ path: [...path, 'role'], text: unknown('role', named.role as string, roles) }]
  }

  yield* checkNames(config)
  for (const { name, manager } of people) {
    const path = ['people', name, 'manager']
    yield* person(manager, path)
    if (manager === name) yield { path, text: 'Nobody is their own manager. Remove this line.' }
  }
  for (const [name, { owner }] of Object.entries(config.agents))
    yield* person(owner, ['agents', name, 'owner'])

  for (const [path, gate] of Object.entries(config.tools).flatMap(([name, entry]) => gatesOf(name, entry))) {
    yield* person(gate.owner, [...path, 'owner'])
    for (const [index, { to }] of (gate.escalate ?? []).entries()) {
      yield* group(to, [...path, 'escalate', index, 'to'])
    }
    const where = [...path, 'approvers']
    const approvers = approversOf(gate)
    const strangers = approvers.flatMap((approver, index) =>
      group(approver, Array.isArray(gate.approvers) ? [...where, index] : where),
    )
    yield* strangers
    if (strangers.length > 0) continue
    if (approvers.filter((approver) => 'manager_of' in approver).length > 1) {
      yield { path: where, text: 'A requester has one manager, who cannot fill two places. List it once.' }
    }
    const seats = approvers.filter(
      (approver): approver is Seat =>
        'person' in approver || ('role' in approver && !signInRoles.has(approver.role)),
    )
    const demand = { source: 'tool', seats }
    if (emptySeats({ verdict: ANY_VERDICT, requester: null }, demand, people).length > 0) {
      const text = `The listed people cannot supply ${describeSeats(seats)}, each a different person. Give more people the role, or ask for fewer.`
      yield { path: where, text }
    }
  }
}

/** Without a requester, nothing in the verdict bears on who fits a seat. */
const ANY_VERDICT = {
  approval: 'before_call' as const,
  reasons: [],
  demands: [],
  expires_in: 0,
  decisions: [],
  self_approval: false,
  passkey: false,
}

/** Roles that single sign-on hands out, to people whom the file need not list. */
function rolesFromSignIn(config: Config): string[] {
  const { oidc } = config as { oidc?: { roles?: unknown } }
  return Array.from(stringsIn(oidc?.roles, []), ([, role]) => role)
}

/** The log names an actor by name alone, and sign-in finds a person by address. */
function* checkNames(config: Config): Generator<Problem> {
  const taken = new Map([[GATEWAY, 'the gateway itself']])
  for (const section of ['people', 'agents'] as const) {
    for (const name of Object.keys(config[section])) {
      const holder = taken.get(name.toLowerCase())
      if (holder) yield { path: [section, name], text: `This name is taken by ${holder}. Choose another.` }
      else taken.set(name.toLowerCase(), `${section}.${name}`)
    }
  }
  const addresses = new Map<string, string>()
  for (const [name, { email }] of Object.entries(config.people)) {
    if (email === undefined) continue
    const holder = addresses.get(email.toLowerCase())
    if (holder) {
      const text = `${holder} has this address too, so one person could vote twice. Give each their own.`
      yield { path: ['people', name, 'email'], text }
    }
    addresses.set(email.toLowerCase(), name)
  }
}
