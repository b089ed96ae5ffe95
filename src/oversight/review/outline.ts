import type { GroupMeasures, MonthlyReview, Report, Warning } from '../../contract/oversight.ts'
import {
  catchesText,
  count,
  intervalText,
  percent,
  replayText,
  timeSpan,
  WARNING_TITLES,
} from '../../contract/oversight-words.ts'
import { dateText } from '../period.ts'

/** A report as the terminal and the HTML file both lay it out. */
export type Block =
  | { heading: string }
  | { text: string }
  | { title: string; lines: string[]; code?: string | null }
  | { columns: string[]; rows: string[][] }

export function titleOf(report: Report | MonthlyReview): string {
  if ('month' in report) return `Oversight review of ${report.month}${report.is_over ? '' : ', so far'}`
  return `Oversight from ${report.since.slice(0, 10)} to ${dateText(Date.parse(report.until) - 1)}`
}

function section(heading: string, blocks: Block[], otherwise?: string): Block[] {
  if (blocks.length > 0) return [{ heading }, ...blocks]
  return otherwise === undefined ? [] : [{ heading }, { text: otherwise }]
}

function table(columns: string[], rows: string[][]): Block[] {
  return rows.length > 0 ? [{ columns, rows }] : []
}

function measuresTable(what: string, groups: GroupMeasures[]): Block[] {
  return table(
    [what, 'Calls', 'Asked', 'Unedited', 'Edited', 'Rejected', 'Expired', 'To decide', 'Reading'],
    groups.map((group) => [
      group.name,
      ...[group.calls, group.asked].map(count),
      ...[group.approval_rate, group.edit_rate, group.rejection_rate, group.expiry_rate].map(percent),
      ...[group.median_seconds, group.median_reading_seconds].map(timeSpan),
    ]),
  )
}

function warningBlock({ kind, subject, text, try: toTry, last_at }: Warning): Block {
  return {
    title: `${subject}: ${WARNING_TITLES[kind]} (${kind})`,
    lines: [`${text} Last seen on ${last_at.slice(0, 10)}.`, `Try: ${toTry}`],
  }
}

function monthBlocks({ advice, overdue, sign_offs, digest }: MonthlyReview): Block[] {
  const suggestions = advice.map(({ title, text, yaml, replay }) => ({
    title,
    lines: replay ? [text, `Replay: ${replayText(replay)}`] : [text],
    code: yaml,
  }))
  const dates = overdue.map(({ name, owner, review_by }) => [name, owner ?? '–', review_by])
  const signed = sign_offs.map((one) => ({
    text: `${one.by} signed off on ${one.at.slice(0, 10)}${one.digest === digest ? '' : '; the review has changed since'}.`,
  }))
  return [
    ...section('Advice', suggestions, 'Nothing to suggest.'),
    ...section('Overdue reviews', table(['Policy', 'Owner', 'Due'], dates), 'None.'),
    ...section('Sign-off', signed, 'Nobody has signed off yet.'),
  ]
}

export function outlineOf(report: Report | MonthlyReview): Block[] {
  const { overall, reviewers, drills } = report
  const warnings = [...reviewers.flatMap((reviewer) => reviewer.warnings), ...report.warnings]
  const people = reviewers.map((one) => [
    one.name,
    count(one.decisions),
    percent(one.approval_rate),
    ...[one.median_seconds, one.median_reading_seconds].map(timeSpan),
    catchesText(one.drills),
    one.warnings.map(({ kind }) => kind).join(', ') || '–',
  ])
  const catches = [{ ...drills, name: 'all' }, ...drills.flaws]
    .filter(({ interval }) => interval)
    .map((one) => [one.name, catchesText(one), percent(one.catch_rate), intervalText(one)])
  const opinions = [...report.tools, ...report.rules]
    .filter(({ second_reviews }) => second_reviews.answered > 0)
    .map(({ name, second_reviews: { answered, disagreed, disagreement_rate } }) => [
      name,
      ...[answered, disagreed].map(count),
      percent(disagreement_rate),
    ])
  return [
    ...measuresTable('', [{ name: 'All', ...overall }]),
    {
      text: 'Shares are of the requests that were asked. Times are medians; reading starts when the card is opened.',
    },
    ...section(
      'Warnings',
      warnings.map(warningBlock),
      reviewers.length > 0 ? 'None.' : 'None about tools or rules.',
    ),
    ...('month' in report ? monthBlocks(report) : []),
    ...section(
      'Reviewers',
      table(
        ['Reviewer', 'Decisions', 'Approved', 'To decide', 'Reading', 'Drills caught', 'Warnings'],
        people,
      ),
    ),
    ...section(
      'Drills',
      table(['Flaw', 'Caught', 'Catch rate', '95% interval'], catches),
      drills.enabled ? 'None was decided.' : 'Drills are off.',
    ),
    ...section(
      'Second reviews',
      table(['Tool or rule', 'Reviewed', 'Disagreed', 'Share'], opinions),
      'None.',
    ),
    ...section('Tools', measuresTable('Tool', report.tools)),
    ...section('Rules', measuresTable('Rule', report.rules)),
    ...section('Agents', measuresTable('Agent', report.agents)),
  ]
}
