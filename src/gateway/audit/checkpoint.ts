import type { CheckpointView } from '../../contract/audit.ts'
import { timeText } from '../../core/time.ts'
import { readSeal } from '../../store/audit/seal.ts'
import type { Records } from '../gateway.ts'
import { sealLog } from './seal.ts'

export async function viewCheckpoint(records: Records): Promise<CheckpointView> {
  const { origin, size, root, signed_at, note, key } = await sealLog(records)
  const archived = records.loaded.config.audit.archive ? (await readSeal(records.store.db)).archived : null
  return {
    origin,
    size,
    root: root.toString('base64'),
    signed_at: timeText(signed_at),
    note,
    key: `${key.text}\n`,
    archived,
  }
}
