import type { Flag, Mark, UntrustedSource } from '../../contract/inbox/card.ts'
import type { JsonObject } from '../../contract/json.ts'
import { sha256 } from '../../core/hash.ts'
import type { Sample } from '../../store/inbox/history.ts'
import { leavesOf } from './leaves.ts'
import { isDestination } from './provenance.ts'
import type { Field, Watch, Watched } from './watch.ts'

export const SAMPLES = 50
export const RECENT = 24 * 3_600_000
const ENOUGH_OF_PARTY = 3
const ENOUGH_OF_TOOL = 5
export const MOST_OF_A_KIND = 5

/** What the history says about one call. Samples are the latest, newest first. */
export interface Past {
  ofTool: readonly Sample[]
  ofParty: readonly Sample[]
  /** Hashes of those of the call's recipients that an earlier call went to. */
  knownRecipients: ReadonlySet<string>
  /** The latest identical call of each outcome within `RECENT`. */
  executed: Sample | undefined
  rejected: Sample | undefined
}

export interface Inspection {
  args: JsonObject
  watch: Watch
  watched: Watched
  past: Past
  marks: readonly Mark[]
  sources: readonly UntrustedSource[]
  /** All untrusted content was searched, and every value found in it has its mark. */
  complete: boolean
  /** The paths of arguments with hidden or look-alike characters, or padding. */
  disguised: readonly string[]
  /** The tool redacts arguments, and earlier amounts may be among them. */
  hideAmounts: boolean
  now: number
}

/** No text quotes the call's values, so a flag is safe wherever a redacted argument is not. */
function flag(kind: Flag['kind'], path: string | null, text: string, about: string | null = null): Flag {
  return { id: `${kind}:${sha256(`${path}:${about}`).slice(0, 8)}`, kind, path, text, action_id: about }
}

function unusualAmount({ watched, past, hideAmounts }: Inspection): Flag[] {
  if (!watched.amount) return []
  const amountsOf = (samples: readonly Sample[]): number[] =>
    samples
      .flatMap(({ amount, currency }) => (amount !== null && currency === watched.currency ? [amount] : []))
      .sort((a, b) => a - b)
  const ofParty = amountsOf(past.ofParty)
  const byParty = ofParty.length >= ENOUGH_OF_PARTY
  const amounts = byParty ? ofParty : amountsOf(past.ofTool)
  if (!byParty && amounts.length < ENOUGH_OF_TOOL) return []
  // One odd call in twenty does not widen the range.
  const trimmed = Math.floor(amounts.length / 20)
  const low = amounts[trimmed] as number
  const high = amounts.at(-1 - trimmed) as number
  const { path, value } = watched.amount
  const above = value > high + Math.abs(high)
  if (!above && value >= (low >= 0 ? low / 10 : low * 2)) return []
  const range = hideAmounts ? '' : ` of ${low === high ? low : `${low} to ${high}`}`
  const basis = `the last ${amounts.length} calls${byParty ? ` with this ${watched.party?.path}` : ''}`
  return [
    flag(
      'unusual_amount',
      path,
      `${path} is far ${above ? 'above' : 'below'} the usual range${range}, from ${basis}.`,
    ),
  ]
}

function newRecipients({ watch, watched, past }: Inspection): Flag[] {
  const earlier = past.ofTool.flatMap(({ recipient }) => recipient ?? [])
  // A tool that writes to someone new nearly every time, as support mail does, would flag everything.
  // Counting one more keeps a single early repeat from passing for a habit.
  const usuallyKnown = new Set(earlier).size + 1 <= 0.8 * earlier.length
  if (watch.recipient ? earlier.length === 0 : !usuallyKnown) return []
  const flags = watched.recipients
    .filter(({ hash }) => !past.knownRecipients.has(hash))
    .map(({ path }) =>
      flag('new_recipient', path, `This ${path} is new: no earlier call of this tool went there.`),
    )
  if (flags.length > 0 || !watched.hasMoreRecipients) return flags
  return [flag('new_recipient', null, 'There are too many recipients to compare each with earlier calls.')]
}

function changedAccount({ watched: { account, party }, past }: Inspection): Flag[] {
  const earlier = past.ofParty.filter((sample) => sample.account !== null)
  if (!account || earlier.length === 0 || earlier.some((sample) => sample.account === account.hash)) return []
  const calls = earlier.length === 1 ? 'the last call' : `the last ${earlier.length} calls`
  const text = `${account.path} has changed: ${calls} with this ${party?.path} used another account.`
  return [{ ...flag('changed_account', account.path, text), action_id: earlier[0]?.action_id ?? null }]
}

function repeats({ past: { executed, rejected }, now }: Inspection): Flag[] {
  const ago = ({ at }: Sample): string => {
    const minutes = Math.round((now - at) / 60_000)
    if (minutes < 2) return 'a moment ago'
    return minutes < 120 ? `${minutes} minutes ago` : `${Math.round(minutes / 60)} hours ago`
  }
  const flags: Flag[] = []
  if (executed) {
    flags.push(flag('repeated', null, `The same call was made ${ago(executed)}.`, executed.action_id))
  }
  if (rejected) {
    flags.push(
      flag('rejected_before', null, `The same call was rejected ${ago(rejected)}.`, rejected.action_id),
    )
  }
  return flags
}

/** Every such value is marked; only a destination that no earlier call used is worth an interruption. */
function untrustedDestinations({ args, marks, sources, complete, watched, past }: Inspection): Flag[] {
  const known = new Map<string, boolean>(
    watched.recipients.map(({ path, hash }: Field) => [path, past.knownRecipients.has(hash)]),
  )
  const { account } = watched
  if (account) {
    const usedBefore = past.ofParty.some((sample) => sample.account === account.hash)
    known.set(account.path, usedBefore || known.get(account.path) === true)
  }
  const isNew = (path: string, value: string | number): boolean =>
    known.has(path) ? !known.get(path) : typeof value === 'string' && isDestination(value)
  const flags = marks
    .filter(({ path, value }) => isNew(path, value))
    .map(({ path, source }) => {
      const from = sources[source]?.source.slice(0, 100)
      return flag(
        'untrusted_value',
        path,
        `${path} came from untrusted content (${from}), not from the user.`,
      )
    })
  if (complete || flags.length > 0) return flags
  // Otherwise whoever wrote the content could pad it until its account number went unflagged.
  for (const { path, value } of leavesOf(args)) {
    if (!isNew(path, value)) continue
    return [
      flag('untrusted_value', path, `${path} may be from untrusted content: there was too much to search.`),
    ]
  }
  return []
}

function hiddenCharacters({ disguised }: Inspection): Flag[] {
  return disguised.map((path) =>
    flag('hidden_characters', path, `${path} holds hidden or look-alike characters, or padding.`),
  )
}

/** A long list would be acknowledged unread. */
function shortened(flags: Flag[]): Flag[] {
  const distinct = [...new Map(flags.map((each) => [each.id, each])).values()]
  const next = distinct[MOST_OF_A_KIND]
  if (!next) return distinct
  return [...distinct.slice(0, MOST_OF_A_KIND), flag(next.kind, null, 'The same goes for more arguments.')]
}

/** What a reviewer should look at twice, gravest first. An ordinary request has nothing. */
export function findFlags(inspection: Inspection): Flag[] {
  return [
    untrustedDestinations,
    changedAccount,
    hiddenCharacters,
    unusualAmount,
    newRecipients,
    repeats,
  ].flatMap((find) => shortened(find(inspection)))
}
