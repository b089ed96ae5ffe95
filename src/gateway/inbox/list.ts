import { COUNT_CAP, type InboxPage, type InboxQuery, type InboxRow } from '../../contract/inbox/list.ts'
import { labelsOf } from '../../core/audience.ts'
import { whyBarred } from '../../core/decide.ts'
import { type PersonCaller, seesEverything } from '../../core/people.ts'
import { emptySeats, voters } from '../../core/quorum.ts'
import { waitingPositions } from '../../store/inbox/waiting.ts'
import type { Gateway } from '../gateway.ts'
import { readCursor, rowOf, visibleAmong } from './rows.ts'
import { directoryNow } from './seats.ts'

export async function listInbox(
  gateway: Gateway,
  caller: PersonCaller,
  query: InboxQuery,
): Promise<InboxPage> {
  const { db } = gateway.store
  const directory = directoryNow(gateway)
  const isMine = query.scope === 'mine'
  const [due, id] = readCursor(query.cursor, /^(\d{1,15})\.(act_[0-9a-f]+)$/) ?? []
  if (isMine && directory.get(caller.name)?.suspended)
    return { actions: [], next_cursor: null, count: 0, count_capped: false }
  const filter = {
    labels: !isMine && seesEverything(caller) ? undefined : labelsOf(caller),
    notRequestedBy: isMine ? caller.name : undefined,
    tool: query.tool,
    agent: query.agent,
  }
  // What is overdue is left out even before the sweep has ended it.
  const start = { due: gateway.store.now() + 1, id: '' }
  const counted = await waitingPositions(db, filter, Math.max(COUNT_CAP, query.limit) + 1, start)
  const isLaterPage = id !== undefined && Number(due) >= start.due
  const positions = isLaterPage
    ? await waitingPositions(db, filter, query.limit + 1, { due: Number(due), id })
    : counted
  const page = positions.slice(0, query.limit)

  const actions: InboxRow[] = []
  const ids = page.map((position) => position.id)
  for await (const action of visibleAmong(gateway, caller, ids)) {
    const isEligible = whyBarred(action, caller.name, directory) === undefined
    if (action.status !== 'pending_approval' || (isMine && !isEligible)) continue
    const voted = voters(action, directory)
    const approved_by = voted.map(({ name }) => name)
    const hasVoted = approved_by.includes(caller.name)
    actions.push({
      ...(await rowOf(gateway, action)),
      digest: action.digest,
      approved_by,
      approvals_missing: Math.max(
        0,
        ...action.verdict.demands.map((demand) => emptySeats(action, demand, voted).length),
      ),
      voted: hasVoted,
      can_decide: isEligible && !hasVoted,
    })
  }
  const last = positions.length > page.length ? page.at(-1) : undefined
  const count = counted.length - (page.length - actions.length)
  return {
    actions,
    next_cursor: last ? `${last.due}.${last.id}` : null,
    count: counted.length > COUNT_CAP ? COUNT_CAP : count,
    count_capped: counted.length > COUNT_CAP,
  }
}
