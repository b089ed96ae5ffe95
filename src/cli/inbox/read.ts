import type { Card } from '../../contract/inbox/card.ts'
import type { InboxPage } from '../../contract/inbox/list.ts'
import type { QueuePage } from '../../contract/inbox/reviews.ts'
import type { RunPage, Trace, TraceItem } from '../../contract/inbox/runs.ts'
import type { Usage } from '../../contract/runs.ts'
import { cardText, consentOptions, section } from './card-text.ts'
import type { Options } from './commands.ts'
import { actionPath, connect } from './remote.ts'
import { line, span, table } from './text.ts'

interface PageOptions extends Options {
  limit: string
  cursor?: string
}

function listing(heading: string[], rows: string[][], next: string | null, empty: string): string {
  if (rows.length === 0) return next ? `None so far. Look further back: --cursor=${next}` : empty
  return table(heading, rows) + (next ? `\nMore: --cursor=${next}` : '')
}

export async function inbox(
  options: PageOptions & { all?: boolean; tool?: string; agent?: string },
): Promise<void> {
  const { all, tool, agent, limit, cursor } = options
  const remote = await connect(options)
  const page = await remote.get<InboxPage>('/v1/inbox', {
    scope: all ? 'all' : 'mine',
    tool,
    agent,
    limit,
    cursor,
  })
  await remote.report(page, ({ actions, next_cursor }) =>
    listing(
      ['ID', 'EXPIRES', 'AGENT', 'TOOL', 'YES', 'SUMMARY'],
      actions.map((row) => [
        row.action_id,
        span(Date.parse(row.expires_at) - Date.now()),
        row.agent,
        row.tool,
        `${row.approved_by.length}/${row.approved_by.length + row.approvals_missing}${row.voted ? ' (yours)' : ''}`,
        `${row.untrusted ? '[untrusted] ' : ''}${row.summary}`,
      ]),
      next_cursor,
      all ? 'Nothing is waiting.' : 'Nothing is waiting for you.',
    ),
  )
}

export async function show(id: string, options: Options): Promise<void> {
  const remote = await connect(options)
  const answer = await remote.get<Card>(actionPath(id, '/card'))
  await remote.report(answer, ({ action, flags, you }) => {
    const may = (type: 'approve' | 'respond'): boolean =>
      you.can_decide && action.allowed_decisions.includes(type)
    const next = [
      may('approve') &&
        (action.requires_passkey
          ? '  Approve it in the browser, with your passkey.'
          : `  yesonce approve ${id} ${consentOptions(action.digest, flags)}`),
      may('respond') && `  yesonce respond ${id} ANSWER`,
      you.can_reject && `  yesonce reject ${id} -m REASON`,
      you.can_settle && `  yesonce settle ${id} executed|failed -m HOW_YOU_KNOW`,
      you.can_review && `  yesonce review ${id} fine|flag`,
    ]
    return [cardText(answer), section('Next', next) ?? []].flat().join('\n')
  })
}

export async function queue(options: PageOptions & { flagged?: boolean }): Promise<void> {
  const { flagged, limit, cursor } = options
  const remote = await connect(options)
  const page = await remote.get<QueuePage>('/v1/review-queue', {
    state: flagged ? 'flagged' : 'open',
    limit,
    cursor,
  })
  await remote.report(page, ({ actions, next_cursor }) =>
    listing(
      ['ID', flagged ? 'FLAGGED BY' : 'NEEDS', 'STATUS', 'AGENT', 'TOOL', 'SUMMARY'],
      actions.map((row) => [
        row.action_id,
        row.review?.by ?? row.needs,
        row.status,
        row.agent,
        row.tool,
        row.summary,
      ]),
      next_cursor,
      flagged ? 'Nothing was flagged.' : 'Nothing needs a review.',
    ),
  )
}

function usageText({ model_calls, input_tokens, output_tokens, cost }: Usage): string {
  return `${model_calls} model calls, ${input_tokens + output_tokens} tokens, $${cost.toFixed(4)}`
}

function itemText(item: TraceItem): string {
  if (item.type === 'step') return [item.step.model, item.step.text].filter(Boolean).join(': ')
  const { action_id, summary, status } = item.action
  const notes =
    item.type === 'approval'
      ? item.decisions.map(({ type, by }) => `${type} by ${by}`)
      : [item.receipt ? `receipt ${item.receipt.receipt_id}` : []].flat()
  return `${action_id} [${[status, ...notes].join('; ')}] ${summary}`
}

export function traceText({ run, items, not_done }: Trace): string {
  const rows = items.map((item) => [
    item.at,
    item.type === 'step' ? item.step.type : item.type,
    itemText(item),
  ])
  return [
    `${line(run.run_id)} of ${run.agent}: ${run.status.replace('_', ' ')}; ${usageText(run.usage)}`,
    listing(['AT', 'STEP', 'WHAT'], rows, null, 'Nothing has happened yet.'),
    section(
      'Not done',
      not_done.map(({ summary, status }) => `  ${status}: ${line(summary)}`),
    ) ?? [],
  ]
    .flat()
    .join('\n')
}

export async function runs(id: string | undefined, options: PageOptions & { agent?: string }): Promise<void> {
  const { agent, limit, cursor } = options
  const remote = await connect(options)
  if (id !== undefined) {
    return remote.report(
      await remote.get<Trace>(`/v1/runs/${encodeURIComponent(id)}/trace`, { agent }),
      traceText,
    )
  }
  await remote.report(await remote.get<RunPage>('/v1/runs', { agent, limit, cursor }), (page) =>
    listing(
      ['STARTED', 'AGENT', 'STATUS', 'USAGE', 'RUN'],
      page.runs.map((run) => [run.created_at, run.agent, run.status, usageText(run.usage), run.run_id]),
      page.next_cursor,
      'There are no runs.',
    ),
  )
}
