import { CSV_HEADER, csvRow } from '../../audit/csv.ts'
import type { Entry } from '../../audit/entry.ts'
import { isErased, lineOf, told } from '../../audit/line.ts'
import type { ExportQuery } from '../../contract/audit.ts'
import { YesonceError } from '../../contract/errors.ts'
import { entryPages, leafPages, type Period, storiesOf, stretchOf } from '../../store/audit/entries.ts'
import { storedTree } from '../../store/audit/seal.ts'
import type { Store } from '../../store/store.ts'
import { periodOf } from './period.ts'
import { hashLog } from './seal.ts'

const STORIES_PER_QUERY = 32

/** Refuses a bad query at once, before anything is written. */
export function exportAs(
  store: Store,
  query: ExportQuery,
  seal?: () => Promise<number>,
): AsyncGenerator<string> {
  if (query.format === 'csv') return exportCsv(store, periodOf(query))
  if (query.since === undefined && query.until === undefined) return exportLog(store, seal)
  throw new YesonceError(
    'invalid_request',
    'Only a whole log can be verified, so since and until go with the format csv. For proofs of a period, use `yesonce audit sample`.',
  )
}

/** The entries must be in the tree. */
export async function linesOf(store: Store, entries: readonly Entry[]): Promise<string[]> {
  const tree = storedTree(store.db)
  const lines = []
  for (const entry of entries) lines.push(lineOf(entry, await tree.leaf(entry.seq - 1)))
  return lines
}

/**
 * The whole log as JSON Lines, in pieces. `seal` says how far it goes; by default it signs nothing, so that
 * a log which was tampered with can still be looked into.
 */
async function* exportLog(
  store: Store,
  seal = (): Promise<number> => hashLog(store),
): AsyncGenerator<string> {
  // Content may be erased while this runs, and then the entry that says so must be exported too.
  for (let after = 0, mayLackErasure = true; mayLackErasure; ) {
    const upTo = await seal()
    mayLackErasure = false
    for await (const { entries } of entryPages(store.db, { after, upTo })) {
      mayLackErasure ||= entries.some(isErased)
      if (entries.length > 0) yield `${(await linesOf(store, entries)).join('\n')}\n`
    }
    after = upTo
  }
}

/** The ids of the actions that agents asked for in a period, oldest first. Drills are not among them. */
export async function* requestsIn(store: Store, period: Period): AsyncGenerator<string[]> {
  const stretch = await stretchOf(store.db, period)
  for await (const leaves of leafPages(store.db, stretch, { type: 'action.requested', ...period })) {
    yield leaves.filter(({ facts }) => !JSON.parse(facts).drill).map(({ action_id }) => action_id as string)
  }
}

/** Made from the log, and so as redacted and erased as the log is. */
async function* exportCsv(store: Store, period: Period): AsyncGenerator<string> {
  yield CSV_HEADER
  for await (const ids of requestsIn(store, period)) {
    for (let at = 0; at < ids.length; at += STORIES_PER_QUERY) {
      const stories = await storiesOf(store.db, ids.slice(at, at + STORIES_PER_QUERY))
      yield stories.map(({ entries, status }) => csvRow(entries.map(told), status)).join('')
    }
  }
}
