import { setImmediate as nextTurn } from 'node:timers/promises'
import { readLine } from '../../audit/line.ts'
import { entryPages, type Stretch } from '../../store/audit/entries.ts'
import { advanceSeal, readSeal, storedTree } from '../../store/audit/seal.ts'
import type { Store } from '../../store/store.ts'
import type { Records } from '../gateway.ts'
import { linesOf } from './export.ts'
import { folderOf, numbered } from './files.ts'
import { sealLog } from './seal.ts'
import { openShelf, type Shelf } from './shelf.ts'

const SEGMENT_CHARACTERS = 8_000_000
const LINES_PER_TURN = 256

/**
 * Ships what the archive lacks, then the checkpoint that covers it. A segment is named after its first entry
 * and the next begins where the one on the shelf ends, whoever put it there. So a crash, a lost answer or
 * another node leaves neither a gap nor an overlap.
 */
export async function archiveLog(
  records: Records,
  signal?: AbortSignal,
): Promise<{ folder: string; size: number }> {
  const { store, loaded } = records
  const shelf = openShelf(loaded, signal)
  if (!shelf) throw new Error(`There is no archive. Set audit.archive in ${loaded.file}.`)
  const { origin, size, note } = await sealLog(records, signal)
  const folder = folderOf(origin)
  for (;;) {
    signal?.throwIfAborted()
    const seal = await readSeal(store.db)
    if (seal.origin !== origin) return archiveLog(records, signal)
    const after = seal.archive === shelf.location ? seal.archived : 0
    if (after >= size) break
    const path = `${folder}/${numbered(after + 1, 'jsonl')}`
    const segment = await shelve(shelf, path, () => segmentOf(store, { after, upTo: size }))
    const count = await countSealed(store, segment, after, `${shelf.location}/${path}`)
    const change = { archive: shelf.location, archived: after + count }
    await store.write(async (tx) => advanceSeal(await tx.sql(), seal, change))
  }
  const path = `${folder}/${numbered(size, 'checkpoint')}`
  if ((await shelve(shelf, path, async () => note)) !== note) {
    throw new Error(`${shelf.location}/${path} is not the database's checkpoint. One of the two was changed.`)
  }
  return { folder: `${shelf.location}/${folder}`, size }
}

/** What is at `path`, after adding it if nothing was. */
async function shelve(shelf: Shelf, path: string, make: () => Promise<string>): Promise<string> {
  const present = await shelf.read(path)
  if (present !== undefined) return present
  await shelf.add(path, await make())
  const added = await shelf.read(path)
  if (added === undefined) throw new Error(`The archive took ${path} but does not have it.`)
  return added
}

async function segmentOf(store: Store, stretch: Stretch): Promise<string> {
  let segment = ''
  for await (const { entries, upTo } of entryPages(store.db, stretch)) {
    for (const line of await linesOf(store, entries)) segment += `${line}\n`
    if (segment.length >= SEGMENT_CHARACTERS || upTo === stretch.upTo) break
  }
  // What goes on the shelf can never be put right, so it is checked before as well as after.
  await countSealed(store, segment, stretch.after, 'The database')
  return segment
}

/** How many entries the segment has. They must be the tree's, from the one after `after` on. */
async function countSealed(store: Store, segment: string, after: number, where: string): Promise<number> {
  const tree = storedTree(store.db)
  const lines = segment.replace(/\n$/, '').split('\n')
  for (const [index, line] of lines.entries()) {
    if (index % LINES_PER_TURN === 0) await nextTurn()
    const name = `${where} differs from the sealed log. Entry ${after + index + 1}`
    const sealed = await tree.leaf(after + index).catch(() => undefined)
    if (!sealed?.equals(readLine(line, name).hash)) throw new Error(`${name} is not the one that was sealed.`)
  }
  return lines.length
}
