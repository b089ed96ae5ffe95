import { count, percent } from '../../contract/oversight-words.ts'
import { GATEWAY } from '../../core/people.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { queueNotice } from '../../notify/outbox/plain.ts'
import { registryIn } from '../../notify/registry.ts'
import { readMark } from '../../store/marks.ts'
import { hasActionsIn } from '../../store/oversight/history.ts'
import { monthOf } from '../period.ts'
import { SIMULATION } from '../report.ts'

const SENT = 'report:sent'

/** Sends last month's review to the owners, once, whichever node comes first. */
export async function sendReviewIfDue(gateway: Gateway): Promise<void> {
  const { store } = gateway
  const { month, ...span } = monthOf('last', store.now())
  const reachesPeople = registryIn(store.settings).channels.some(({ reaches }) => reaches === 'people')
  if (!reachesPeople || store.settings.values.has(SIMULATION)) return
  if ((await readMark(store.db, SENT)) === month || !(await hasActionsIn(store.db, span))) return

  const [{ readMonth }, { reportHtml }] = await Promise.all([import('./monthly.ts'), import('./html.ts')])
  // Mail is forwarded, so it holds nobody's own figures.
  const review = { ...(await readMonth(gateway, month)), reviewers: [] }
  const { overall, advice, overdue, owners, digest } = review
  await store.write(async (tx) => {
    if ((await tx.getMark(SENT)) === month) return
    tx.putMark(SENT, month)
    tx.log({ type: 'report.sent', actor: GATEWAY, facts: { month, digest, owners } })
    await queueNotice(tx, owners, {
      title: `The oversight review of ${month} waits for your sign-off`,
      text: `Requests to people: ${count(overall.asked)}. Approved unedited: ${percent(overall.approval_rate)}. Suggestions: ${advice.length}. Overdue reviews: ${overdue.length}.`,
      path: `/oversight/months/${month}`,
      attachment: { filename: `yesonce-review-${month}.html`, html: reportHtml(review) },
    })
  })
}
