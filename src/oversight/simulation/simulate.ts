import { directoryOf } from '../../config/directory.ts'
import type { Action, Drill } from '../../core/action.ts'
import type { AuditEvent } from '../../core/event.ts'
import { actionId } from '../../core/ids.ts'
import { openAction } from '../../core/open.ts'
import type { Directory } from '../../core/people.ts'
import { eventOf } from '../../core/step.ts'
import { type Command, transition } from '../../core/transition.ts'
import type { ToolPolicy } from '../../policy/types.ts'
import { INCIDENT } from '../../store/oversight/history.ts'
import { pick, type Random } from '../chance.ts'
import { spoil } from '../drills/flaws.ts'
import { lengthOfCard } from '../measures/story.ts'
import { DAY } from '../period.ts'
import type { Proposed } from '../replay.ts'
import { between, seeded } from './random.ts'
import { SimulatedReviewer } from './reviewer.ts'
import { AGENT, DESKS, lookup, type Request, requestAt, type Scenario } from './scenario.ts'

const HOUR = DAY / 24
const INCIDENT_SHARE = 0.001

/** An action as it ended, and each of its entries with its time. */
export interface Life {
  action: Action
  events: (AuditEvent & { at: number })[]
}

interface Arrival extends Request {
  at: number
  team: SimulatedReviewer[]
  /** Who takes it. One person takes a whole batch. */
  reviewer?: SimulatedReviewer | undefined
  drill?: Drill
}

/** Each day's lives, oldest first. The real policy judges each call and the real core moves it. */
export function* simulate(scenario: Scenario, setup: Proposed): Generator<Life[]> {
  const { days, until } = scenario
  const random = seeded(scenario.seed)
  const directory = directoryOf(setup.loaded.config)
  const teams = DESKS.map((desk) =>
    scenario.reviewers
      .filter((one) => one.desk === desk)
      .map(({ name, temperament }) => new SimulatedReviewer(name, temperament, random)),
  )
  for (let day = 0; day < days; day++) {
    const midnight = (Math.floor(until / DAY) - days + day) * DAY
    const world = { scenario, setup, directory, random, progress: day / days }
    yield arrivalsOn(midnight, scenario, teams, random).map((arrival, order) => live(world, arrival, order))
  }
}

function arrivalsOn(
  midnight: number,
  scenario: Scenario,
  teams: SimulatedReviewer[][],
  random: Random,
): Arrival[] {
  const isWeekend = new Date(midnight).getUTCDay() % 6 === 0
  const volume = (usual: number): number =>
    Math.round(usual * between(random, 0.7, 1.3) * (isWeekend ? 0.3 : 1))
  const someTime = (): number => Math.floor(midnight + between(random, 8, 17) * HOUR)
  const arrivals: Arrival[] = Array.from({ length: volume(scenario.lookupsPerDay) }, () => ({
    ...lookup(random),
    at: someTime(),
    team: [],
  }))
  for (const [index, desk] of DESKS.entries()) {
    const team = teams[index] as SimulatedReviewer[]
    for (let left = team.length > 0 ? volume(scenario.requestsPerDay) : 0; left > 0; ) {
      const at = someTime()
      const reviewer = pick(team, random)
      const batch = desk !== 'email' && random() < 0.02 ? Math.floor(between(random, 5, 35)) : 1
      for (let place = 0; place < batch; place++, left--) {
        const request = requestAt(desk, scenario.badShare, random)
        const spoilt = random() < scenario.drillRate ? spoil(request, undefined, '', random)[0] : undefined
        arrivals.push({
          ...request,
          ...(spoilt && { ...spoilt, isBad: true }),
          at: at + place * 200,
          team,
          reviewer,
        })
      }
    }
  }
  return arrivals.sort((a, b) => a.at - b.at)
}

interface World {
  scenario: Scenario
  setup: Proposed
  directory: Directory
  random: Random
  progress: number
}

function live(
  { scenario, setup, directory, random, progress }: World,
  arrival: Arrival,
  order: number,
): Life {
  const { tool, at, context, drill, isBad, reviewer, team } = arrival
  const rules = setup.policy.tool(tool) as ToolPolicy
  const call = {
    arguments: arrival.arguments,
    agent: AGENT,
    requester: null,
    run: { id: null, untrusted: false },
    now: at,
  }
  const verdict = rules.judge(call, { directory, limitTotals: {}, floors: [] })
  const salt = Math.floor(random() * 2 ** 48)
    .toString(16)
    .padStart(12, '0')
  const fixed = { definition: 'simulated', verdict, policy_version: setup.loaded.policyVersion }
  const draft = {
    id: actionId(at, order, salt),
    tool,
    kind: rules.kind,
    salt,
    agent: AGENT,
    run_id: null,
    requester: null,
  }
  const first = openAction({ ...draft, ...fixed, arguments: arrival.arguments, context, drill }, at, null)
  const life: Life = { action: first.action, events: first.events.map((event) => ({ ...event, at })) }
  const note = (time: number, type: string, actor: string, content?: AuditEvent['content']): void => {
    life.events.push({ ...eventOf(life.action, type, actor, undefined, content), at: time })
  }
  const obey = (time: number, command: Command): void => {
    const { action, events } = transition(life.action, command, time)
    life.action = action
    life.events.push(...events.map((event) => ({ ...event, at: time })))
  }

  const request = { ...life.action, characters: lengthOfCard(life.action), isBad }
  const response = reviewer?.respond(request, progress)
  if (reviewer && !response) obey(life.action.expires_at, { type: 'tick' })
  if (reviewer && response) {
    const { name: by } = reviewer
    if (response.opened !== undefined) note(response.opened, 'card.opened', by)
    const { amount } = arrival.arguments
    const mendsIt = !drill || drill.flaw === 'amount'
    const edits = response.objects && typeof amount === 'number' && random() < 0.4 && mendsIt
    const revision = edits
      ? { arguments: { ...arrival.arguments, amount: Math.round(amount / 2) }, verdict, salt }
      : undefined
    const decision = edits ? 'edit' : response.objects ? 'reject' : 'approve'
    obey(response.at, {
      type: 'decide',
      decision,
      by,
      via: 'simulation',
      digest: life.action.digest,
      directory,
      revision,
    })
  }
  if (life.action.status !== 'approved') return life

  const sent = (response?.at ?? at) + 50
  const current = { ...fixed, timeout: HOUR }
  obey(sent, { type: 'claim', arguments: life.action.arguments, current, directory, held: false })
  obey(sent + 200, {
    type: 'finish',
    actor: AGENT,
    outcome: { status: 'executed', result: '{"simulated":true}' },
  })
  const second = pick(
    team.filter((other) => other !== reviewer),
    random,
  )
  if (second && random() < scenario.secondReviewRate) {
    const disagrees = isBad && !response?.objects && random() < 0.9
    note(sent + HOUR, disagrees ? 'second_review.disagreed' : 'second_review.agreed', second.name)
  }
  if (!reviewer && random() < INCIDENT_SHARE) {
    const message = 'Simulated: the order belonged to another customer.'
    note(sent + HOUR, INCIDENT, scenario.reviewers[0]?.name ?? AGENT, { message })
  }
  return life
}
