import { YesonceError } from '../../contract/errors.ts'
import type { ChannelHealth, Channels } from '../../contract/notify.ts'
import { type PersonCaller, seesEverything } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import type { Records } from '../../gateway/gateway.ts'
import { failingNotices, outboxCounts, retryFailures } from '../../store/notify/outbox.ts'
import { lostSockets } from '../channels/sockets.ts'
import { kindOf } from '../registry.ts'

const MOST_FAILURES = 50

/** Holds the time before which a channel asked not to be called. */
export const pauseMark = (channel: string): string => `pause:${channel}`

export async function channelHealth({ store, loaded }: Records): Promise<ChannelHealth[]> {
  const channels = Object.entries(loaded.config.channels)
  const counts = channels.length > 0 ? await outboxCounts(store.db) : []
  return channels.map(([name, settings]) => {
    const { total = 0, owed = 0, retrying = 0, oldest } = counts.find(({ channel }) => channel === name) ?? {}
    const oldest_owed_at = oldest ? timeText(oldest) : null
    const socket = settings.slack?.app_token ? { error: lostSockets(store).get(name) ?? null } : null
    return { name, kind: kindOf(settings), owed, retrying, failed: total - owed, oldest_owed_at, socket }
  })
}

export async function readChannels(records: Records, caller: PersonCaller): Promise<Channels> {
  const names = Object.keys(records.loaded.config.channels)
  const recipient = seesEverything(caller) ? undefined : caller.name
  const failing = await failingNotices(records.store.db, names, recipient, MOST_FAILURES)
  return {
    channels: await channelHealth(records),
    failures: failing.map((notice) => ({
      channel: notice.channel,
      person: notice.recipient || null,
      action_id: notice.action_id,
      created_at: timeText(notice.created_at),
      attempts: notice.attempts,
      error: notice.error as string,
      next_attempt_at: notice.due_at === null ? null : timeText(notice.due_at),
    })),
  }
}

export async function retryChannel(
  records: Records,
  caller: PersonCaller,
  channel: string,
): Promise<Channels> {
  if (!caller.roles.includes('admin'))
    throw new YesonceError('forbidden', 'Only an admin can retry a channel.')
  if (!Object.hasOwn(records.loaded.config.channels, channel)) {
    throw new YesonceError('not_found', 'There is no such channel. GET /v1/channels lists them.')
  }
  await records.store.write(async (tx) => {
    tx.putMark(pauseMark(channel), undefined)
    await retryFailures(await tx.sql(), channel, tx.now)
  })
  return readChannels(records, caller)
}
