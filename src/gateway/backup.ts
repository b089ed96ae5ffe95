import { existsSync } from 'node:fs'
import { open, rename, rm } from 'node:fs/promises'
import type { LoadedConfig } from '../config/schema.ts'
import { OPEN_STATUSES } from '../contract/actions.ts'
import { GATEWAY } from '../core/people.ts'
import { isAtHome, leaveHome, makeHome, restoreDatabase } from '../store/backup.ts'
import { restartLog } from './audit/seal.ts'
import type { Gateway, Records } from './gateway.ts'
import { apply } from './record.ts'
import { change, forEachWith } from './sweep.ts'

/** Safe beside a running gateway. The file appears only once it is whole and on disk. */
export async function backUp({ store }: Records, file: string): Promise<void> {
  if (existsSync(file)) throw new Error(`${file} exists. Name a new file.`)
  const partial = `${file}.${process.pid}.partial`
  const handle = await open(partial, 'wx', 0o600)
  try {
    await store.database.backup(partial)
    await handle.sync()
    await rename(partial, file)
  } finally {
    await handle.close()
    await rm(partial, { force: true })
  }
}

export function restoreBackup(loaded: LoadedConfig, file: string): Promise<void> {
  return restoreDatabase(loaded.config.database, file)
}

/** Has the next `serve` treat the database as restored, however it was taken back in time. */
export async function markRestored(records: Records): Promise<void> {
  // On SQLite this refuses while a gateway runs.
  await records.store.database.serve(() => {})
  await records.store.write(async (tx) => leaveHome(await tx.sql()))
  await restartLog(records, GATEWAY, 'Restored from a backup')
}

/** Before serving a restored database, ends all that is open in it: any of that may have been sent since. */
export async function quarantineIfRestored(gateway: Gateway): Promise<void> {
  const { store, log } = gateway
  if (await isAtHome(store.db, store.database)) return
  let ended = 0
  for (const status of OPEN_STATUSES) {
    await forEachWith(gateway, status, ({ id }) =>
      change(gateway, id, async (scope, action) => {
        // Another node may have finished first, and be taking new calls.
        if (await isAtHome(await scope.tx.sql(), store.database)) return
        ended += (await apply(scope, action, { type: 'restore' })).events.length
      }),
    )
  }
  await store.write(async (tx) => {
    await makeHome(await tx.sql(), store.database)
    if (ended > 0) tx.log({ type: 'database.restored', actor: GATEWAY, facts: { open_actions: ended } })
  })
  if (ended > 0)
    log.warn(
      { open_actions: ended },
      'This database was restored; what was open in it now waits to be settled',
    )
}
