import { type Tile, TiledTree } from '../../audit/tiles.ts'
import type { Db } from '../tables.ts'
import { auditDb, type Seal, unusedSeal } from './schema.ts'

export function readSeal(db: Db): Promise<Seal> {
  return auditDb(db).selectFrom('audit_seal').selectAll().executeTakeFirstOrThrow()
}

/** Applies `change` unless another process has changed those columns since `seen`. */
export async function advanceSeal(db: Db, seen: Seal, change: Partial<Seal>): Promise<boolean> {
  let update = auditDb(db).updateTable('audit_seal').set(change).where('origin', '=', seen.origin)
  for (const column of Object.keys(change) as (keyof Seal)[]) {
    update = update.where(column, seen[column] === null ? 'is' : '=', seen[column])
  }
  return (await update.executeTakeFirstOrThrow()).numUpdatedRows === 1n
}

/** It caches what it reads, so make a new one after the tree has grown. */
export function storedTree(db: Db): TiledTree {
  return new TiledTree(async (level, position) => {
    const tile = auditDb(db).selectFrom('audit_tiles').select('hashes')
    return (await tile.where('level', '=', level).where('position', '=', position).executeTakeFirst())?.hashes
  })
}

export async function saveTiles(db: Db, tiles: readonly Tile[]): Promise<void> {
  await auditDb(db)
    .insertInto('audit_tiles')
    .values(tiles)
    .onConflict((conflict) =>
      conflict.columns(['level', 'position']).doUpdateSet((eb) => ({ hashes: eb.ref('excluded.hashes') })),
    )
    .execute()
}

/** Forgets the tree and takes a new origin, which it returns. */
export async function resetSeal(db: Db): Promise<string> {
  const seal = unusedSeal()
  await auditDb(db).deleteFrom('audit_tiles').execute()
  await auditDb(db).updateTable('audit_seal').set(seal).execute()
  return seal.origin
}
