import type { Action } from '../../core/action.ts'
import type { Scope } from '../../gateway/scope.ts'
import { isAtSittingCap } from '../../gateway/sitting.ts'
import type { EntryHeader } from '../../store/entries.ts'
import { cardsOf } from '../../store/notify/cards.ts'
import { type ActionHeader, actionHeaders } from '../../store/notify/log.ts'
import { wakeRoutesOf } from '../../store/notify/routes.ts'
import { newNotice, type Queue, refreshOf } from '../outbox/queue.ts'
import { covers, registryIn } from '../registry.ts'
import { Router } from './router.ts'

/** Turns audit entries into routes and notices. */
export async function handleEntries(scope: Scope, entries: EntryHeader[]): Promise<void> {
  const { tx } = scope
  const events = entries.filter(({ type, action_id }) => action_id !== null && type.startsWith('action.'))
  if (events.length === 0) return
  const db = await tx.sql()
  const actions = await actionHeaders(db, [...new Set(events.map(({ action_id }) => action_id as string))])
  const gated = [...actions.values()].filter(({ approval, drill }) => approval === 'before_call' || drill)
  const gatedIds = gated.map(({ id }) => id).sort()

  const router = await Router.open(scope, gatedIds)
  for (const entry of events) {
    const action = actions.get(entry.action_id as string)
    if (!action || action.drill) continue
    queueEvent(scope, router.queue, entry, action)
    await queueEnding(scope, router.queue, entry, action)
  }
  for (const id of gatedIds) {
    if (actions.get(id)?.status !== 'pending_approval' && !router.storedRoute(id)) continue
    await router.route((await tx.getAction(id)) as Action)
  }
  for (const card of await cardsOf(db, gatedIds)) router.queue.add(refreshOf(card, tx.now))
  await router.save()

  const approvers = events.filter(({ type }) => type === 'action.approved' || type === 'action.edited')
  for (const name of new Set(approvers.map(({ actor }) => actor))) {
    if (await isAtSittingCap(tx, scope.loaded.config, name)) await wakeRoutesOf(db, name, tx.now)
  }
}

function queueEvent({ tx }: Scope, queue: Queue, { type, seq }: EntryHeader, action: ActionHeader): void {
  for (const channel of registryIn(tx.settings).channels) {
    if (channel.reaches !== 'program' || seq <= channel.since || !covers(channel, action)) continue
    if (channel.events?.includes(type) === false) continue
    queue.add(newNotice(tx.now, { kind: 'event', channel: channel.name, action_id: action.id, seq }))
  }
}

async function queueEnding(
  { policy, loaded }: Scope,
  queue: Queue,
  { type, seq, actor }: EntryHeader,
  action: ActionHeader,
): Promise<void> {
  if (type === 'action.outcome_unknown') {
    const owner = policy.tool(action.tool)?.entry.owner ?? loaded.config.agents[action.agent]?.owner
    await queue.tell({ kind: 'outcome_unknown', action, seq, people: owner ? [owner] : [], rooms: true })
  } else if (type === 'action.rejected' || type === 'action.expired') {
    const { requester } = action
    const people = requester === null || requester === actor ? [] : [requester]
    await queue.tell({
      kind: type === 'action.expired' ? 'expired' : 'rejected',
      action,
      seq,
      people,
      rooms: true,
    })
  }
}
