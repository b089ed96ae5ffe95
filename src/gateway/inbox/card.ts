import { YesonceError } from '../../contract/errors.ts'
import type { Card, Flag, Preview, PreviewRequest } from '../../contract/inbox/card.ts'
import type { Outgoing } from '../../contract/tools.ts'
import type { Action } from '../../core/action.ts'
import { canSee } from '../../core/audience.ts'
import { whyBarred } from '../../core/decide.ts'
import { maySettle } from '../../core/outcome.ts'
import type { Directory, PersonCaller } from '../../core/people.ts'
import { mayDecide, voters } from '../../core/quorum.ts'
import { isUnsent } from '../../core/step.ts'
import { fillSentence } from '../../core/template.ts'
import { timeText } from '../../core/time.ts'
import { previewEdit } from '../decide.ts'
import type { Gateway } from '../gateway.ts'
import { readAction } from '../read.ts'
import { pauseOn } from '../switches.ts'
import { summaryOf, viewOf } from '../view.ts'
import { recordedFlags } from './decide.ts'
import { flagsOf, inspect, originsOf } from './flags.ts'
import { noteOpening } from './openings.ts'
import { reviewsOf, whyNoReview } from './reviews.ts'
import { visibleAmong } from './rows.ts'
import { directoryNow, openSeats } from './seats.ts'
import { switchView } from './switches.ts'
import { undoOffer } from './undo.ts'

function outgoingOf({ toolbox }: Gateway, action: Action): Outgoing | null {
  const tool = toolbox.get(action.tool)
  if (tool?.definition !== action.definition || action.erased || tool.vet(action.arguments)) return null
  return tool.preview(action.arguments)
}

function consequences({ policy }: Gateway, action: Action): Pick<Card, 'if_approved' | 'if_rejected'> {
  const entry = action.erased ? undefined : policy.tool(action.tool)?.entry
  const filled = (template?: string): string | undefined =>
    template && fillSentence(template, action.arguments)
  const byKind: Partial<Record<Action['kind'], string>> = {
    ask: 'Your answer goes to the agent. Nothing else runs.',
    caller: "The agent's own program may make this call, once.",
  }
  return {
    if_approved:
      filled(entry?.if_approved) ?? byKind[action.kind] ?? 'The gateway makes exactly this call, once.',
    if_rejected: filled(entry?.if_denied) ?? 'Nothing runs. The agent is told, with your reason.',
  }
}

function standingOf(action: Action, name: string, directory: Directory): Omit<Card['you'], 'can_review'> {
  const person = directory.get(name)
  const voted = voters(action, directory).some((voter) => voter.name === name)
  const why_not =
    action.status === 'pending_approval'
      ? (whyBarred(action, name, directory) ?? null)
      : `This action no longer waits for a decision: it is ${action.status}.`
  return {
    can_decide: why_not === null && !voted,
    can_reject: why_not === null && action.verdict.decisions.includes('reject'),
    why_not: why_not ?? (voted ? 'You have approved this. It waits for someone else.' : null),
    voted,
    can_settle: action.status === 'outcome_unknown' && person !== undefined && maySettle(action, person),
  }
}

/** A flag links to an earlier action only for someone who may see that action. */
async function linkedFor(gateway: Gateway, caller: PersonCaller, flags: Flag[]): Promise<Flag[]> {
  const linked = flags.flatMap(({ action_id }) => action_id ?? [])
  const visible = new Set<string | null>()
  for await (const { id } of visibleAmong(gateway, caller, linked)) visible.add(id)
  return flags.map((flag) => (visible.has(flag.action_id) ? flag : { ...flag, action_id: null }))
}

/** The other flags tell of other people's calls: their amounts, accounts and recipients. */
const OF_THIS_CALL_ALONE: readonly Flag['kind'][] = ['hidden_characters']

/** Having asked for a call shows nobody the tool's history. */
function flagsFor(caller: PersonCaller, action: Action, flags: Flag[]): Flag[] {
  const isOnlyRequester = !canSee(caller, { ...action, requester: null })
  return isOnlyRequester ? flags.filter(({ kind }) => OF_THIS_CALL_ALONE.includes(kind)) : flags
}

/** Nothing here may depend on `action.drill`: a drill's card is any request's card. */
export async function readCard(gateway: Gateway, caller: PersonCaller, id: string): Promise<Card> {
  const { store, policy, toolbox } = gateway
  const action = await readAction(gateway, caller, id)
  const directory = directoryNow(gateway)
  const isWaiting = action.status === 'pending_approval'
  const you = standingOf(action, caller.name, directory)
  const [found, reviews, undo] = await Promise.all([
    isWaiting
      ? inspect(gateway, action)
      : {
          ...(await originsOf(gateway, action)),
          flags: await recordedFlags(gateway, action),
          isBehind: false,
        },
    reviewsOf(store.db, action.verdict.approval === 'after_call' ? [id] : []),
    undoOffer(gateway, caller, action),
    you.can_decide && noteOpening(gateway, action, caller.name),
  ])
  const review = reviews.get(id) ?? null
  const voted = voters(action, directory)
  const pause = isUnsent(action) ? pauseOn(store.settings, action) : undefined
  const tool = toolbox.get(action.tool)
  return {
    action: viewOf(gateway, action),
    now: timeText(store.now()),
    description: tool?.description ?? '',
    risks: policy.tool(action.tool)?.entry.risks ?? [],
    ...consequences(gateway, action),
    goal: action.context?.goal ?? null,
    user_request: found.userRequest,
    evidence: (action.context?.evidence ?? []).map((each) => ({
      ...each,
      untrusted: each.untrusted === true,
    })),
    outgoing: outgoingOf(gateway, action),
    input_schema: tool?.inputSchema ?? { type: 'object' },
    tainted: action.untrusted === true || found.sources.length > 0,
    untrusted: found.sources,
    untrusted_incomplete: !found.complete,
    marks: found.marks,
    flags: await linkedFor(gateway, caller, flagsFor(caller, action, found.flags)),
    history_behind: found.isBehind,
    approved_by: action.approved_by ?? voted.map(({ name }) => name),
    open_seats: isWaiting ? openSeats(action, voted, directory) : [],
    held_by: pause ? [switchView(pause)] : [],
    you: { ...you, can_review: !review && !whyNoReview(action, directory.get(caller.name)) },
    review,
    undoes: action.undoes ?? null,
    ...undo,
  }
}

export async function previewCard(
  gateway: Gateway,
  caller: PersonCaller,
  id: string,
  request: PreviewRequest,
): Promise<Preview> {
  const action = await readAction(gateway, caller, id)
  if (action.digest !== request.digest) {
    throw new YesonceError(
      'digest_mismatch',
      'This is not the call that you saw. Read the action again, then edit.',
    )
  }
  if (!action.verdict.decisions.includes('edit')) {
    throw new YesonceError('decision_not_allowed', `Calls of ${action.tool} cannot be edited.`)
  }
  const summary = summaryOf(gateway, { ...action, arguments: request.arguments })
  try {
    const edited = await previewEdit(gateway, caller, id, request.arguments)
    const { approval, reasons, passkey } = edited.verdict
    const directory = directoryNow(gateway)
    const author = directory.get(caller.name)
    const open_seats = openSeats(
      edited,
      author && !passkey && mayDecide(edited, author) ? [author] : [],
      directory,
    )
    const flags = await linkedFor(gateway, caller, await flagsOf(gateway, edited))
    return {
      problem: null,
      summary,
      approval,
      reasons,
      open_seats,
      outgoing: outgoingOf(gateway, edited),
      flags,
    }
  } catch (error) {
    if (!(error instanceof YesonceError) || error.code !== 'invalid_arguments') throw error
    return {
      problem: error.message,
      summary,
      approval: 'deny',
      reasons: [],
      open_seats: [],
      outgoing: null,
      flags: [],
    }
  }
}
