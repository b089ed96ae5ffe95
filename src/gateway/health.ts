import { YesonceError } from '../contract/errors.ts'
import type { Settings } from '../store/settings.ts'
import type { Gateway } from './gateway.ts'
import { requireActivePolicy } from './settings.ts'

/** Catches up with the database, and refuses if this node's policy is no longer the active one. */
export async function currentSettings(gateway: Gateway): Promise<Settings> {
  await gateway.store.sync()
  if (gateway.reloading) await gateway.reloading
  requireActivePolicy(gateway.loaded, gateway.store.settings)
  return gateway.store.settings
}

export async function requireReady(gateway: Gateway): Promise<void> {
  await currentSettings(gateway)
  if (gateway.stopping.aborted) throw new YesonceError('unavailable', 'This node is shutting down.')
  if (gateway.store.failing)
    throw new YesonceError('unavailable', 'The database takes no writes. Is its disk full?')
}
