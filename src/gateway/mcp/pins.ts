import { unknown } from '../../config/problems.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { JsonObject } from '../../contract/json.ts'
import type { Reason } from '../../contract/verdict.ts'
import { canonical, hashOf } from '../../core/hash.ts'
import { GATEWAY } from '../../core/people.ts'
import { readMark } from '../../store/marks.ts'
import type { Settings } from '../../store/settings.ts'
import type { Tx } from '../../store/transaction.ts'
import type { Offer, Tool } from '../../tools/types.ts'
import type { Records } from '../gateway.ts'

/** A server's own descriptions of its tools. */
type Descriptors = JsonObject[]

export interface ToolChange {
  tool: string
  /** Undefined for a new tool. */
  pinned: JsonObject | undefined
  /** Undefined for a tool that the server no longer offers. */
  offered: JsonObject | undefined
}

export interface Review {
  changes: ToolChange[]
  /** Names what was offered, so that only that can be accepted. */
  digest: string
}

/** The hashes are a setting, which every node holds in memory. The descriptions are read only for a diff. */
const hashesKey = (server: string): string => `pins:${server}`
const pinnedKey = (server: string): string => `pinned:${server}`
const offeredKey = (server: string): string => `offered:${server}`

/** A server's tool that is new or changed waits for a person until its definition is accepted. */
export function unpinnedFloor(settings: Settings, { name, mcp }: Tool): Reason | undefined {
  if (!mcp) return undefined
  const hashes = settings.values.get(hashesKey(mcp.server.name)) as Record<string, string> | undefined
  if (hashes?.[mcp.offer.name] === mcp.offer.pin) return undefined
  const text = `The server has added or changed this tool. \`yesonce accept ${mcp.server.name}\` shows how.`
  return { kind: 'unpinned', name, approval: 'before_call', text }
}

function changesBetween(pinned: Descriptors, offered: Descriptors): ToolChange[] {
  const byName = (list: Descriptors): Map<string, JsonObject> =>
    new Map(list.map((tool) => [tool.name as string, tool]))
  const [before, after] = [byName(pinned), byName(offered)]
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((tool) => ({ tool, pinned: before.get(tool), offered: after.get(tool) }))
    .filter((change) => canonical(change.pinned) !== canonical(change.offered))
}

function logChanges(tx: Tx, type: string, server: string, changes: ToolChange[], digest: string): void {
  tx.log({ type, actor: GATEWAY, facts: { server, digest, changed: changes.length }, content: { changes } })
}

function pin(tx: Tx, server: string, offered: Descriptors): void {
  tx.putMark(pinnedKey(server), offered)
  tx.putSetting(hashesKey(server), Object.fromEntries(offered.map((tool) => [tool.name, hashOf(tool)])))
}

/** Pins what a server offers at first sight. Afterwards it only notes it, and returns what awaits acceptance. */
export function noteOffers(
  { store }: Records,
  server: string,
  offers: Iterable<Offer>,
): Promise<ToolChange[]> {
  const offered = Array.from(offers, ({ descriptor }) => descriptor)
  const digest = hashOf(offered)
  return store.write(async (tx) => {
    const pinned = await tx.getMark<Descriptors>(pinnedKey(server))
    const sinceLast = changesBetween((await tx.getMark<Descriptors>(offeredKey(server))) ?? [], offered)
    if (!pinned) pin(tx, server, offered)
    if (!pinned || sinceLast.length > 0) {
      tx.putMark(offeredKey(server), offered)
      logChanges(tx, pinned ? 'server.changed' : 'server.pinned', server, sinceLast, digest)
    }
    return changesBetween(pinned ?? offered, offered)
  })
}

/** How the tools that the gateway last saw differ from the pinned ones. */
export async function reviewServer({ store, loaded }: Records, server: string): Promise<Review> {
  const { servers } = loaded.config
  if (!Object.hasOwn(servers, server))
    throw new YesonceError('not_found', unknown('server', server, Object.keys(servers)))
  const pinned = await readMark<Descriptors>(store.db, pinnedKey(server))
  const offered = await readMark<Descriptors>(store.db, offeredKey(server))
  if (!pinned || !offered) {
    throw new YesonceError(
      'not_found',
      `The gateway has not reached ${server} yet. It pins the tools when it first does.`,
    )
  }
  return { changes: changesBetween(pinned, offered), digest: hashOf(offered) }
}

export function acceptServer({ store }: Records, server: string, { changes, digest }: Review): Promise<void> {
  return store.write(async (tx) => {
    const offered = await tx.getMark<Descriptors>(offeredKey(server))
    if (!offered || hashOf(offered) !== digest) {
      throw new YesonceError(
        'digest_mismatch',
        `${server} changed its tools again meanwhile. Run the command once more.`,
      )
    }
    pin(tx, server, offered)
    logChanges(tx, 'server.accepted', server, changes, digest)
  })
}
