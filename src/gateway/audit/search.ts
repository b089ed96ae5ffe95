import { told } from '../../audit/line.ts'
import { entryView } from '../../audit/record.ts'
import type { EntryPage, EntryQuery } from '../../contract/audit.ts'
import { YesonceError } from '../../contract/errors.ts'
import { entryPages, stretchOf } from '../../store/audit/entries.ts'
import type { Store } from '../../store/store.ts'
import { periodOf } from './period.ts'

/** What one request may cost: at most about 100,000 entries read, and 8 MB returned. */
const PAGES_PER_REQUEST = 200
const CHARACTERS_PER_ANSWER = 8_000_000

/** Newest first. Write the page with `stringify`. */
export async function searchEntries({ db }: Store, query: EntryQuery): Promise<EntryPage> {
  const { type, actor, action_id, q: text, limit, cursor } = query
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
    throw new YesonceError('invalid_request', 'cursor must be the next_cursor of an earlier page.')
  }
  const period = periodOf(query)
  const stretch = await stretchOf(db, period)
  if (cursor !== undefined) stretch.upTo = Math.min(stretch.upTo, Number(cursor))

  const entries: EntryPage['entries'] = []
  const stopAt = (seq: number): EntryPage => ({
    entries,
    next_cursor: seq > stretch.after ? String(seq) : null,
  })
  let pages = 0
  let characters = 0
  for await (const page of entryPages(db, stretch, { type, actor, action_id, text, ...period }, 'desc')) {
    for (const entry of page.entries) {
      if (entries.length === limit || characters > CHARACTERS_PER_ANSWER) return stopAt(entry.seq)
      entries.push(entryView(told(entry)))
      characters += entry.content?.length ?? 0
    }
    if (++pages === PAGES_PER_REQUEST || entries.length === limit) return stopAt(page.after)
  }
  return stopAt(0)
}
