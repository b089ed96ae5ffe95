import { YesonceError } from '../contract/errors.ts'
import type { PeriodQuery, Report } from '../contract/oversight.ts'
import { type PersonCaller, seesEverything } from '../core/people.ts'
import { timeText } from '../core/time.ts'
import type { Records } from '../gateway/gateway.ts'
import { type Span, storiesIn } from '../store/oversight/history.ts'
import type { Store } from '../store/store.ts'
import { type Figures, Tally } from './measures/tally.ts'
import { spanOf } from './period.ts'

/** A running gateway gives up a long reading when it stops. */
export type Source = Records & { stopping?: AbortSignal }

/** The setting that a simulation leaves in its database. */
export const SIMULATION = 'simulation'

const MOST_IN_LINE = 16
const lines = new WeakMap<Store, { length: number; end: Promise<unknown> }>()

/** One reading of history at a time, so that many readers cost the gate no more than one. */
export function inTurn<Value>({ store, stopping }: Source, read: () => Promise<Value>): Promise<Value> {
  const line = lines.get(store) ?? { length: 0, end: Promise.resolve() }
  lines.set(store, line)
  if (line.length >= MOST_IN_LINE) {
    throw new YesonceError('too_many', 'Too many reports are being made. Try again when they are done.')
  }
  line.length++
  const turn = line.end.then(read).catch((error) => {
    throw stopping?.aborted ? new YesonceError('unavailable', 'The gateway is stopping.') : error
  })
  line.end = turn.catch(() => {}).then(() => line.length--)
  return turn
}

export function headingOf({ store }: Records, span: Span): Pick<Report, 'since' | 'until' | 'simulated'> {
  return {
    since: timeText(span.since),
    until: timeText(span.until),
    simulated: store.settings.values.has(SIMULATION),
  }
}

export function reportOf(records: Records, span: Span, figures: Figures): Report {
  const drills = { ...figures.drills, enabled: records.loaded.config.drills !== undefined }
  return { ...headingOf(records, span), ...figures, drills }
}

/** With everyone's figures. Pass it through `shownTo` before a person sees it. */
export function readReport(source: Source, query: PeriodQuery): Promise<Report> {
  const span = spanOf(query, source.store.now())
  return inTurn(source, async () => {
    const tally = new Tally()
    for await (const page of storiesIn(source.store.db, span, source.stopping))
      for (const story of page) tally.add(story)
    return reportOf(source, span, tally.finish())
  })
}

/** A person's figures are for them, admins and auditors. */
export function shownTo<Whole extends Report>(caller: PersonCaller, report: Whole): Whole {
  if (seesEverything(caller)) return report
  return { ...report, reviewers: report.reviewers.filter(({ name }) => name === caller.name) }
}
