import type { LoadedConfig } from '../../config/schema.ts'
import { deleteNotices, insertNotices } from '../../store/notify/outbox.ts'
import type { Tx } from '../../store/transaction.ts'
import { registryIn } from '../registry.ts'
import { newNotice } from './queue.ts'

/** It rests in the database until it is sent, so it holds nothing that an erasure would have to find. */
export interface PlainNotice {
  title: string
  text: string
  /** Within the inbox. */
  path: string
  /** Sent by email only. */
  attachment?: { filename: string; html: string } | undefined
}

/** Queues a notice on every channel that reaches people directly. */
export async function queueNotice(tx: Tx, people: readonly string[], notice: PlainNotice): Promise<void> {
  const notices = registryIn(tx.settings)
    .channels.filter(({ reaches }) => reaches === 'people')
    .flatMap(({ name, kind }) => {
      const doc = JSON.stringify(kind === 'email' ? notice : { ...notice, attachment: undefined })
      return [...new Set(people)].map((recipient) =>
        newNotice(tx.now, { kind: 'plain', channel: name, recipient, doc }),
      )
    })
  if (notices.length > 0) await insertNotices(await tx.sql(), notices)
}

function mailChannel({ config }: LoadedConfig): string | undefined {
  return Object.entries(config.channels).find(([, { email }]) => email)?.[0]
}

export function canMailSignIn(loaded: LoadedConfig): boolean {
  return mailChannel(loaded) !== undefined
}

/** The link is made only when the mail is sent. A person is owed one at most. */
export async function queueSignInLink(tx: Tx, loaded: LoadedConfig, person: string): Promise<void> {
  const channel = mailChannel(loaded)
  if (channel === undefined) return
  const db = await tx.sql()
  const id = `sign_in_${person}`
  await deleteNotices(db, [id])
  await insertNotices(db, [newNotice(tx.now, { id, kind: 'sign_in', channel, recipient: person })])
}
