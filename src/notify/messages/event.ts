import { timeText } from '../../core/time.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { type ActionHeader, actionHeaders, entryHeading } from '../../store/notify/log.ts'
import type { Notice } from '../../store/notify/tables.ts'

export interface WebhookEvent {
  type: string
  timestamp: string
  data: Record<string, unknown>
}

/** It names the action and holds none of its content: the receiver reads that with its own token. */
export async function eventOf({ store, loaded }: Gateway, notice: Notice): Promise<WebhookEvent> {
  const action_id = notice.action_id as string
  const { type, at } = await entryHeading(store.db, notice.seq as number)
  const { status, agent, tool, run_id } = (await actionHeaders(store.db, [action_id])).get(
    action_id,
  ) as ActionHeader
  const url = `${loaded.publicUrl}/actions/${action_id}`
  return {
    type,
    timestamp: timeText(at),
    data: { action_id, status, agent, tool, run_id, seq: notice.seq, url },
  }
}
