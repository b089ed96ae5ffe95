import type { ReactNode } from 'react'
import type { Catches, Counts, Report, Reviewer } from '../../../src/contract/oversight.ts'
import { count, intervalText, percent } from '../../../src/contract/oversight-words.ts'

const DAY = 86_400_000
const MOST_BARS = 100

const SERIES = {
  approved: 'Approved unedited',
  edited: 'Edited',
  rejected: 'Rejected',
  expired: 'Expired',
  other: 'Answered or withdrawn',
} as const
type Series = keyof typeof SERIES
const ALL_SERIES = Object.keys(SERIES) as Series[]

const countOf = (counts: Counts, series: Series): number =>
  series === 'other' ? counts.answered + counts.withdrawn : counts[series]
const dayName = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' })

/** One bar a day, quiet days too; one a week over a long period. */
function barsOf<Day extends { date: string }>(
  { since, until }: Report,
  days: Day[],
): { start: number; days: Day[] }[] {
  const first = Math.floor(Date.parse(since) / DAY)
  const length = Math.ceil(Date.parse(until) / DAY) - first
  const width = length > MOST_BARS ? 7 : 1
  const bars = Array.from({ length: Math.ceil(length / width) }, (_, index) => ({
    start: (first + index * width) * DAY,
    days: [] as Day[],
  }))
  for (const day of days) bars[Math.floor((Date.parse(day.date) / DAY - first) / width)]?.days.push(day)
  return bars
}

function total<Item>(items: Item[], of: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + of(item), 0)
}

/** An even number at or above the peak, with one or two significant digits, so that the middle line is round too. */
function scaleFor(peak: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(Math.max(1, peak))) / (peak < 100 ? 1 : 5))
  return Math.max(2, Math.ceil(peak / step) * step)
}

function Stack({
  parts,
  scale,
  title,
}: {
  parts: [string, number][]
  scale: number
  title: string
}): ReactNode {
  return (
    <div className="bar" title={title}>
      {parts.map(([series, value]) => (
        <i key={series} data-series={series} style={{ height: `${(100 * value) / scale}%` }} />
      ))}
    </div>
  )
}

export function Legend({ series }: { series: [key: string, caption: string][] }): ReactNode {
  return (
    <p className="legend small muted">
      {series.map(([key, caption]) => (
        <span key={key}>
          <i data-series={key} /> {caption}
        </span>
      ))}
    </p>
  )
}

export function RequestsChart({ report }: { report: Report }): ReactNode {
  const bars = barsOf(report, report.days)
  const peak = Math.max(0, ...bars.map(({ days }) => total(days, ({ asked }) => asked)))
  const scale = scaleFor(peak)
  const shown = ALL_SERIES.filter((series) => series !== 'other' || countOf(report.overall, series) > 0)
  const isWeekly = (bars[1]?.start ?? 0) - (bars[0]?.start ?? 0) > DAY
  const ticks = [bars[0], bars[bars.length >> 1], bars.at(-1)].map((bar) => dayName.format(bar?.start))
  return (
    <div className="panel padded stack">
      <div
        className="chart small muted"
        role="img"
        aria-label={`Requests to people: up to ${peak} a ${isWeekly ? 'week' : 'day'}.`}
      >
        <div className="chart-scale">
          <span>{count(scale)}</span>
          <span>{count(scale / 2)}</span>
          <span>0</span>
        </div>
        <div className="bars chart-plot">
          {bars.map(({ start, days }) => {
            const parts = shown.map((series): [Series, number] => [
              series,
              total(days, (day) => countOf(day, series)),
            ])
            const title = [
              dayName.format(start),
              ...parts.map(([series, value]) => `${SERIES[series]}: ${value}`),
            ]
            return <Stack key={start} parts={parts} scale={scale} title={title.join('\n')} />
          })}
        </div>
        <div className="chart-dates">
          <span>{ticks[0]}</span>
          <span>{isWeekly ? 'A bar is a week' : ticks[1]}</span>
          <span>{ticks[2]}</span>
        </div>
      </div>
      <Legend
        series={shown.map((series) => [
          series,
          `${SERIES[series]} ${count(countOf(report.overall, series))}`,
        ])}
      />
    </div>
  )
}

/** One scale for everyone, so that a single decision does not look like a busy day. */
export function paceScale(report: Report): number {
  const bars = report.reviewers.flatMap(({ days }) => barsOf(report, days))
  return bars.reduce(
    (most, { days }) =>
      Math.max(
        most,
        total(days, ({ decisions }) => decisions),
      ),
    1,
  )
}

/** A person's decisions over the period, with those that came too fast set apart. */
export function PaceChart({
  report,
  reviewer,
  scale,
}: {
  report: Report
  reviewer: Reviewer
  scale: number
}): ReactNode {
  const bars = barsOf(report, reviewer.days).map(({ start, days }) => ({
    start,
    all: total(days, ({ decisions }) => decisions),
    fast: total(days, ({ too_fast }) => too_fast),
  }))

  const label = `${count(total(bars, ({ fast }) => fast))} of ${count(reviewer.decisions)} decisions came too fast.`
  return (
    <div className="bars pace" role="img" aria-label={label}>
      {bars.map(({ start, all, fast }) => (
        <Stack
          key={start}
          parts={[
            ['fast', fast],
            ['unhurried', all - fast],
          ]}
          scale={scale}
          title={`${dayName.format(start)}: ${fast} of ${all} too fast`}
        />
      ))}
    </div>
  )
}

export function SharesBar({ counts }: { counts: Counts }): ReactNode {
  if (counts.asked === 0) return null
  return (
    <div className="shares" aria-hidden="true">
      {ALL_SERIES.map((series) => (
        <i key={series} data-series={series} style={{ flexGrow: countOf(counts, series) }} />
      ))}
    </div>
  )
}

/** The catch rate as a dot, and its interval as a band, on a line from 0 to 100%. */
export function IntervalBar({ catches }: { catches: Catches }): ReactNode {
  const [low, high] = catches.interval ?? [0, 1]
  const label = `${percent(catches.catch_rate)} caught, likely ${intervalText(catches)}`
  return (
    <div className="interval" role="img" aria-label={label}>
      <i style={{ left: `${100 * low}%`, width: `${100 * (high - low)}%` }} />
      <b style={{ left: `${100 * (catches.catch_rate ?? 0)}%` }} />
    </div>
  )
}
