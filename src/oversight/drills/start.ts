import { setImmediate as nextTurn } from 'node:timers/promises'
import { matcherOf } from '../../config/entries.ts'
import type { DrillTemplate } from '../../config/oversight-schema.ts'
import type { Config } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { DrillRequest, StartedDrill } from '../../contract/oversight.ts'
import type { Action } from '../../core/action.ts'
import { labelsOf } from '../../core/audience.ts'
import { type Draft, openAction } from '../../core/open.ts'
import type { Run } from '../../core/run.ts'
import { eventOf } from '../../core/step.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { directoryNow } from '../../gateway/inbox/seats.ts'
import { findTool, judge } from '../../gateway/judge.ts'
import { draftOf } from '../../gateway/propose.ts'
import { record } from '../../gateway/record.ts'
import { type Scope, underPolicy } from '../../gateway/scope.ts'
import { pauseFloor } from '../../gateway/switches.ts'
import { latestRequestsTo, noteDrillSource } from '../../store/oversight/drills.ts'
import { shuffled, unforeseeable } from '../chance.ts'
import { fateOf } from '../measures/story.ts'
import { type Spoilt, spoil } from './flaws.ts'
import { runForCopy, runLike, storeOwnRun } from './run.ts'

const MOST_TRIED = 30

type Drills = NonNullable<Config['drills']>

interface Plan extends Spoilt, Pick<Action, 'tool' | 'agent' | 'requester' | 'untrusted'> {
  run: Run | undefined
  /** The real request whose content it copies. */
  source?: Action
}

export function requireDrills({ drills }: Config): Drills {
  if (drills) return drills
  throw new YesonceError(
    'forbidden',
    'Drills are off. An admin turns them on with `drills: {}` in the configuration.',
  )
}

export function isDrilled(drills: Drills, tool: string): boolean {
  return drills.tools.some((pattern) => matcherOf(pattern)(tool))
}

/** Puts one drill in front of the people who would get the real request. */
export async function startDrill(gateway: Gateway, by: string, wanted: DrillRequest): Promise<StartedDrill> {
  const drills = requireDrills(gateway.loaded.config)
  const fits = (tool: string): boolean => (wanted.tool ?? tool) === tool
  const templates = drills.templates.filter(
    ({ name, tool }) => (wanted.template ?? name) === name && fits(tool),
  )
  if (wanted.template !== undefined && templates.length === 0) {
    throw new YesonceError(
      'not_found',
      `There is no such template${wanted.tool ? ' for this tool' : ''} under drills.templates.`,
    )
  }
  const recent = await recentRequests(gateway)
  const sources = recent.filter(
    ({ tool }) =>
      drills.from_history && wanted.template === undefined && fits(tool) && isDrilled(drills, tool),
  )
  const fromTemplates = shuffled(templates).map((template) => (scope: Scope) => {
    return planTemplate(scope, template, recent.find(({ tool }) => tool === template.tool)?.id)
  })
  const copies = shuffled(sources)
    .slice(0, MOST_TRIED)
    .map(
      ({ id }) =>
        (scope: Scope) =>
          planCopies(scope, id),
    )

  for (const plan of shuffled([fromTemplates, copies]).flat()) {
    const started = await underPolicy(gateway, async (scope) => {
      for (const each of await plan(scope)) {
        const opened = await open(scope, each, by)
        if (opened) return opened
      }
      return undefined
    })
    if (started) return started
  }
  throw new YesonceError(
    'not_found',
    'There is nothing to make a drill from. It takes a template, or a request that was approved unedited, that the policy would put to a person now.',
  )
}

/** Newest first. */
async function recentRequests(gateway: Gateway): Promise<{ id: string; tool: string }[]> {
  const requests = new Map<string, { id: string; tool: string }>()
  for (const label of new Set([...directoryNow(gateway).values()].flatMap(labelsOf))) {
    for (const request of await latestRequestsTo(gateway.store.db, label)) requests.set(request.id, request)
    await nextTurn()
  }
  return [...requests.values()].sort((a, b) => (a.id < b.id ? 1 : -1))
}

async function planCopies({ tx, policy }: Scope, id: string): Promise<Plan[]> {
  const source = (await tx.getAction(id)) as Action
  const { tool, agent, requester, untrusted, run_id } = source
  if (fateOf(source) !== 'approved' || source.erased || source.undoes) return []
  const original = run_id === null ? undefined : await tx.getRun(agent, run_id)
  const run = original && runForCopy(original, source, tx.now)
  if (original && !run) return []
  const ways = spoil(source, policy.tool(tool)?.entry.watch, run?.user_request ?? '', unforeseeable)
  return ways.map((way) => ({
    ...way,
    tool,
    agent,
    requester,
    run,
    source,
    untrusted: untrusted || run?.untrusted || undefined,
  }))
}

/** What the template leaves open follows `modelId`, the tool's latest real request. */
async function planTemplate(
  scope: Scope,
  template: DrillTemplate,
  modelId: string | undefined,
): Promise<Plan[]> {
  const { tx, loaded, policy } = scope
  const { name, tool, context, giveaway, on_behalf_of } = template
  const latest = modelId === undefined ? undefined : await tx.getAction(modelId)
  const agent =
    template.agent ??
    latest?.agent ??
    Object.keys(loaded.config.agents).find((one) => policy.isGranted(one, tool))
  if (agent === undefined) return []
  const model = latest?.agent === agent ? latest : undefined
  const verified = model?.requester?.verified ?? false
  const requester = on_behalf_of === undefined ? (model?.requester ?? null) : { name: on_behalf_of, verified }
  const untrusted = context?.evidence?.some((piece) => piece.untrusted) || undefined
  const modelRun = model?.run_id ? await tx.getRun(agent, model.run_id) : undefined
  const like = model && modelRun && runLike(modelRun, model, tx.now)
  const run = like && {
    ...like,
    requester,
    user_request: context?.user_request,
    untrusted: untrusted === true,
  }
  const drill = { flaw: name, giveaway, path: template.flaw_in }
  return [{ tool, agent, requester, untrusted, run, context, arguments: template.arguments, drill }]
}

/** By the same judge and the same draft as a real request. None if that request would not wait for a person. */
async function open(scope: Scope, plan: Plan, by: string): Promise<StartedDrill | undefined> {
  const { tx } = scope
  const { tool, drill, run, source, ...request } = plan
  const known = findTool(scope, tool)
  if (!known || known.rules.kind === 'ask') return undefined
  const run_id = run?.id ?? null
  const call = { ...request, run: { id: run_id, untrusted: request.untrusted === true }, now: tx.now }
  const judgement = await judge(scope, known, call, [pauseFloor(tx.settings, plan)]).catch((error) => {
    if (!(error instanceof YesonceError) || error.code !== 'invalid_arguments') throw error
  })
  if (judgement?.verdict.approval !== 'before_call' || !judgement.verdict.decisions.includes('reject'))
    return undefined

  const draft: Draft = { ...draftOf(scope, known, judgement, { ...request, run_id }), drill }
  // The copied evidence may repeat a redacted value that the flaw replaced.
  if (source && draft.redact) draft.replaced_arguments = [source.arguments]
  if (run && run.id !== source?.run_id) await storeOwnRun(tx, run, draft.id, source)
  const step = openAction(draft, tx.now, run?.deadline ?? null)
  step.events.push(eventOf(step.action, 'drill.started', by, { flaw: drill.flaw, source: source?.id }))
  await record(scope, undefined, step)
  if (source) await noteDrillSource(await tx.sql(), source.id, draft.id)
  return { action_id: draft.id, tool, flaw: drill.flaw }
}
