import type { Action } from '../../core/action.ts'
import { eventOf } from '../../core/step.ts'
import { entriesOfType } from '../../store/inbox/entries.ts'
import type { Db } from '../../store/tables.ts'
import type { Gateway } from '../gateway.ts'

const OPENED = 'card.opened'

/** When this person first opened the action's card. */
export async function openedAt(db: Db, action: Action, person: string): Promise<number | undefined> {
  return (await entriesOfType(db, [action.id], [OPENED])).find(({ actor }) => actor === person)?.at
}

export async function noteOpening({ store }: Gateway, action: Action, person: string): Promise<void> {
  if ((await openedAt(store.db, action, person)) !== undefined) return
  await store.write(async (tx) => {
    if ((await openedAt(await tx.sql(), action, person)) === undefined)
      tx.log(eventOf(action, OPENED, person))
  })
}
