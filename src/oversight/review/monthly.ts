import { gatesOf } from '../../config/entries.ts'
import type { Config } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { MonthlyReview, SignOff, SignOffRequest } from '../../contract/oversight.ts'
import { hashOf } from '../../core/hash.ts'
import type { PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import { directoryAt } from '../../gateway/settings.ts'
import { readMark } from '../../store/marks.ts'
import { storiesIn } from '../../store/oversight/history.ts'
import { Tally } from '../measures/tally.ts'
import { DAY, dateText, monthOf } from '../period.ts'
import { inTurn, reportOf, type Source } from '../report.ts'
import { Adviser } from './advice.ts'

const ADVICE_SPAN = 92 * DAY

const signOffsMark = (month: string): string => `sign-offs:${month}`

/** Whoever owns a tool, a rule, a limit or an agent. */
function ownersIn({ tools, agents }: Config): string[] {
  const gates = Object.entries(tools).flatMap(([name, entry]) => gatesOf(name, entry).map(([, gate]) => gate))
  return [...new Set([...gates, ...Object.values(agents)].flatMap(({ owner }) => owner ?? []))].sort()
}

function overdueIn({ tools }: Config, today: string): MonthlyReview['overdue'] {
  return Object.entries(tools).flatMap(([tool, entry]) =>
    gatesOf(tool, entry).flatMap(([[, , list], gate]) => {
      const { review_by, owner = entry.owner ?? null } = gate
      const name = 'name' in gate ? `${tool} ${list === 'rules' ? 'rule' : 'limit'}:${gate.name}` : tool
      return review_by !== undefined && review_by < today ? [{ name, owner, review_by }] : []
    }),
  )
}

/** With everyone's figures. Pass it through `shownTo` before a person sees it. */
export function readMonth(source: Source, name: string): Promise<MonthlyReview> {
  const { store, loaded, stopping } = source
  const { month, ...span } = monthOf(name, store.now())
  return inTurn(source, async () => {
    const longer = { since: span.until - ADVICE_SPAN, until: span.until }
    const tally = new Tally()
    const adviser = new Adviser(source, span)
    for await (const page of storiesIn(store.db, longer, stopping)) {
      for (const story of page) {
        adviser.add(story)
        if (story.action.created_at >= span.since) tally.add(story)
      }
    }
    const { reviewers, ...findings } = reportOf(source, span, tally.finish())
    const signed = {
      ...findings,
      month,
      overdue: overdueIn(loaded.config, dateText(store.now())),
      advice: await adviser.advise(longer),
    }
    return {
      ...signed,
      reviewers,
      is_over: store.now() >= span.until,
      owners: ownersIn(loaded.config),
      sign_offs: (await readMark<SignOff[]>(store.db, signOffsMark(month))) ?? [],
      digest: hashOf(signed),
    }
  })
}

/** An owner says that they have read this review. It changes nothing else. */
export async function signOff(
  source: Source,
  caller: PersonCaller,
  name: string,
  { digest, message }: SignOffRequest,
): Promise<SignOff[]> {
  const { store, loaded } = source
  const mayDoSo = caller.roles.includes('admin') || ownersIn(loaded.config).includes(caller.name)
  if (!mayDoSo || directoryAt(loaded, store.settings, store.now()).get(caller.name)?.suspended) {
    throw new YesonceError(
      'forbidden',
      'Only an admin or an owner, who is not suspended, signs off a review.',
    )
  }
  const review = await readMonth(source, name)
  const { month, overall, drills, simulated } = review
  if (!review.is_over) throw new YesonceError('invalid_request', `${month} is not over yet.`)
  if (digest !== review.digest) {
    throw new YesonceError(
      'digest_mismatch',
      'The review has changed since you read it. Read it again, then sign.',
    )
  }
  return store.write(async (tx) => {
    const earlier = (await tx.getMark<SignOff[]>(signOffsMark(month))) ?? []
    if (earlier.some((one) => one.by === caller.name && one.digest === digest)) return earlier
    const signOffs = [...earlier, { by: caller.name, at: timeText(tx.now), digest }]
    tx.putMark(signOffsMark(month), signOffs)
    tx.log({
      type: 'report.signed_off',
      actor: caller.name,
      facts: {
        month,
        digest,
        simulated,
        via: caller.via,
        overall,
        drills: { caught: drills.caught, missed: drills.missed },
        advice: review.advice.map(({ kind, tool }) => `${kind}:${tool}`),
      },
      content: message ? { message } : undefined,
    })
    return signOffs
  })
}
