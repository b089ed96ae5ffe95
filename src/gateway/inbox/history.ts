import type { Action } from '../../core/action.ts'
import { hashOf } from '../../core/hash.ts'
import { actionsWithoutResults } from '../../store/actions.ts'
import type { EntryHeader } from '../../store/entries.ts'
import { addHistory, type HistoryRow, latestSamples, type Sample } from '../../store/inbox/history.ts'
import type { Gateway } from '../gateway.ts'
import { followEndings } from './follow.ts'
import { type Past, RECENT, SAMPLES } from './unusual.ts'
import { type HistoryKeys, historyKeys, type Watched, watchedIn } from './watch.ts'

function rowsOf({ policy }: Gateway, action: Action, { type, seq, at }: EntryHeader): HistoryRow[] {
  if (action.drill || action.erased || action.kind === 'ask') return []
  const watch = policy.tool(action.tool)?.entry.watch
  const watched = watchedIn(action.arguments, watch)
  const keys = historyKeys(action.tool, action.arguments, watched, watch)
  const { amount, account, recipients, currency } = watched
  const under =
    type === 'action.rejected'
      ? [keys.rejected]
      : [
          !action.idempotent && keys.executed,
          (amount || recipients[0]) && keys.tool,
          keys.party,
          ...keys.recipients,
        ]
  const sample = {
    amount: amount?.value ?? null,
    account: account?.hash ?? null,
    recipient: recipients[0]?.hash ?? null,
  }
  return under.flatMap((key) => (key ? [{ key, seq, action_id: action.id, at, currency, ...sample }] : []))
}

/** Adds the next entries of the log to the history. True if there may be more. */
export function followHistory(gateway: Gateway): Promise<boolean> {
  // A changed `watch` has a cursor of its own, so the past is read again with the new fields.
  const watches = Object.entries(gateway.loaded.config.tools).flatMap(([name, { watch }]) =>
    watch ? [[name, watch]] : [],
  )
  return followEndings(gateway, `history:${hashOf(Object.fromEntries(watches))}`, async (tx, entries) => {
    const endings = entries.filter(({ type }) => type === 'action.executed' || type === 'action.rejected')
    if (endings.length === 0) return
    const byId = new Map(endings.map((entry) => [entry.action_id as string, entry]))
    const db = await tx.sql()
    const actions = await actionsWithoutResults(db, [...byId.keys()])
    await addHistory(
      db,
      actions.flatMap((action) => rowsOf(gateway, action, byId.get(action.id) as EntryHeader)),
    )
  })
}

const STEPS_FOR_A_CARD = 4

/** False if the history still trails the log after as long as a reader should wait. */
export async function catchUp(gateway: Gateway): Promise<boolean> {
  for (let step = 0; step < STEPS_FOR_A_CARD; step++) if (!(await followHistory(gateway))) return true
  return false
}

/** A fixed number of short index ranges, however long the history is. */
export async function recall({ store }: Gateway, watched: Watched, keys: HistoryKeys): Promise<Past> {
  const latest = async (key: string): Promise<Sample | undefined> =>
    (await latestSamples(store.db, key, 1))[0]
  const recent = (sample?: Sample): Sample | undefined =>
    sample && store.now() - sample.at < RECENT ? sample : undefined
  const [ofTool, ofParty, executed, rejected, ...toRecipients] = await Promise.all([
    latestSamples(store.db, keys.tool, SAMPLES),
    keys.party ? latestSamples(store.db, keys.party, SAMPLES) : [],
    latest(keys.executed).then(recent),
    latest(keys.rejected).then(recent),
    ...keys.recipients.map(latest),
  ])
  const known = watched.recipients.filter((_, index) => toRecipients[index]).map(({ hash }) => hash)
  return { ofTool, ofParty, executed, rejected, knownRecipients: new Set(known) }
}
