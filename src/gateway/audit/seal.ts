import type { KeyObject } from 'node:crypto'
import {
  type Checkpoint,
  openCheckpoint,
  parseCheckpoint,
  signCheckpoint,
  type VerifierKey,
  verifierKey,
} from '../../audit/checkpoint.ts'
import { leafText, RESTARTED } from '../../audit/line.ts'
import { BrokenTree, type TiledTree, type TreeHead } from '../../audit/tiles.ts'
import { leafHash } from '../../audit/tree.ts'
import type { LoadedConfig } from '../../config/schema.ts'
import { YesonceError } from '../../contract/errors.ts'
import { leafPages } from '../../store/audit/entries.ts'
import type { Seal } from '../../store/audit/schema.ts'
import { advanceSeal, readSeal, resetSeal, saveTiles, storedTree } from '../../store/audit/seal.ts'
import type { Store } from '../../store/store.ts'
import type { Records } from '../gateway.ts'
import { loadKey, SignedCheckpoints } from './signer.ts'

const LEAVES_PER_WRITE = 8192

export interface Signed extends Checkpoint {
  signed_at: number
  key: VerifierKey
}

function brokenLog(problem: string): YesonceError {
  return new YesonceError(
    'unavailable',
    `The audit log cannot be sealed: ${problem}. The database was restored from a backup, or tampered with. Find out which; then \`yesonce audit restart\` records the break and signs again.`,
  )
}

function explainBreak(error: unknown): never {
  throw error instanceof BrokenTree ? brokenLog(error.message) : error
}

/** Brings all that is committed into the tree, and returns its size. Any number of processes may try at once. */
export async function hashLog(store: Store, signal?: AbortSignal): Promise<number> {
  const { seq: target } = await store.database.readHead()
  for (;;) {
    const seal = await readSeal(store.db)
    if (seal.hashed >= target || signal?.aborted) return seal.hashed
    const upTo = Math.min(target, seal.hashed + LEAVES_PER_WRITE)
    const hashes: Buffer[] = []
    for await (const leaves of leafPages(store.db, { after: seal.hashed, upTo })) {
      for (const leaf of leaves)
        if (leaf.seq === seal.hashed + hashes.length + 1) hashes.push(leafHash(leafText(leaf)))
    }
    if (seal.hashed + hashes.length < upTo) {
      const missing = seal.hashed + hashes.length + 1
      throw new YesonceError(
        'unavailable',
        `Entry ${missing} is gone from the audit log. Restore the database from a backup.`,
      )
    }
    const tiles = await storedTree(store.db).grownBy(seal.hashed, hashes).catch(explainBreak)
    await store.write(async (tx) => {
      const db = await tx.sql()
      if (await advanceSeal(db, seal, { hashed: upTo })) await saveTiles(db, tiles)
    })
  }
}

/**
 * A checkpoint that covers all that was committed before the call. It provably extends both the database's
 * last checkpoint and this machine's, or nothing is signed.
 */
export async function sealLog({ store, loaded }: Records, signal?: AbortSignal): Promise<Signed> {
  for (;;) {
    const needed = await hashLog(store, signal)
    const { origin } = await readSeal(store.db)
    const memory = new SignedCheckpoints(loaded, origin)
    // In this order, so that another process's newer checkpoint is never taken for a rollback.
    const remembered = await memory.latest()
    const seal = await readSeal(store.db)
    if (seal.origin !== origin || seal.hashed < needed) continue
    const { seq } = await store.database.readHead()
    if (seq < seal.hashed) throw brokenLog(`it has ${seq} entries, but ${seal.hashed} were hashed`)

    const { privateKey, key, stored } = await keysOf(loaded, seal)
    const tree = storedTree(store.db)
    const isCurrent = stored !== undefined && stored.size >= Math.max(needed, remembered?.size ?? 0)
    const head = isCurrent
      ? stored
      : { size: seal.hashed, root: await tree.root(seal.hashed).catch(explainBreak) }
    for (const earlier of [remembered, stored]) if (earlier) await requireGrowth(tree, head, earlier)

    const checkpoint = isCurrent ? stored : signCheckpoint(origin, head, privateKey)
    const signed_at = isCurrent ? (seal.signed_at as number) : store.now()
    const change = { note: checkpoint.note, signed_at }
    if (!isCurrent && !(await store.write(async (tx) => advanceSeal(await tx.sql(), seal, change)))) continue
    if (checkpoint.size !== remembered?.size) await memory.remember(checkpoint)
    return { ...checkpoint, signed_at, key }
  }
}

async function requireGrowth(tree: TiledTree, head: TreeHead, earlier: TreeHead): Promise<void> {
  if (await tree.extends(head, earlier).catch(explainBreak)) return
  throw brokenLog(
    head.size < earlier.size
      ? `it has ${head.size} entries, but ${earlier.size} were signed`
      : `its first ${earlier.size} entries are not those that were signed`,
  )
}

async function keysOf(
  loaded: LoadedConfig,
  { origin, note }: Seal,
): Promise<{ privateKey: KeyObject; key: VerifierKey; stored: Checkpoint | undefined }> {
  const privateKey = await loadKey(loaded, note === null)
  const key = verifierKey(origin, privateKey)
  try {
    return { privateKey, key, stored: note === null ? undefined : openCheckpoint(note, key) }
  } catch (cause) {
    throw new YesonceError(
      'unavailable',
      `The database's checkpoint was not signed with ${loaded.config.audit.key}. Every node needs the same key file. If this is that file, the checkpoint was tampered with.`,
      { cause },
    )
  }
}

export async function publicKey({ store, loaded }: Records): Promise<string> {
  return (await keysOf(loaded, await readSeal(store.db))).key.text
}

/**
 * Goes on under a new origin, which is returned, after a restore or with a new key. Checkpoints of different
 * origins do not contradict each other, and an entry tells every later reader of the break.
 */
export async function restartLog({ store, loaded }: Records, actor: string, reason: string): Promise<string> {
  const { origin, note } = await readSeal(store.db)
  const last = (await new SignedCheckpoints(loaded, origin).latest())?.note ?? note
  const abandoned = last === null ? undefined : parseCheckpoint(last)
  return store.write(async (tx) => {
    const next = await resetSeal(await tx.sql())
    const facts = {
      origin: next,
      previous_origin: origin,
      previous_size: abandoned?.size,
      previous_root: abandoned?.root.toString('base64'),
      reason,
    }
    tx.log({ type: RESTARTED, actor, facts })
    return next
  })
}
