import type { WebClient } from '@slack/web-api'
import { YesonceError } from '../../../contract/errors.ts'
import type { DecisionType } from '../../../contract/verdict.ts'
import type { Person, PersonCaller } from '../../../core/people.ts'
import { decide } from '../../../gateway/decide.ts'
import type { Gateway } from '../../../gateway/gateway.ts'
import { directoryNow } from '../../../gateway/inbox/seats.ts'
import { cardsOf } from '../../../store/notify/cards.ts'
import { insertNotices } from '../../../store/notify/outbox.ts'
import { actionMessage } from '../../messages/action.ts'
import { refreshOf } from '../../outbox/queue.ts'
import type { Ticket } from './blocks.ts'

export interface Choice {
  type: DecisionType
  ticket: Ticket
  message?: string | undefined
}

/** Asked afresh on every click. Another workspace's member, in a shared channel, could have any address. */
export async function personBehind(gateway: Gateway, client: WebClient, member: string): Promise<Person> {
  await gateway.store.sync()
  const givenId = ({ name }: Person): string | undefined => gateway.loaded.config.people[name]?.slack
  const people = [...directoryNow(gateway).values()]
  let found = people.filter((person) => givenId(person) === member)
  if (found.length === 0) {
    const [{ user }, { team_id, enterprise_id }] = await Promise.all([
      client.users.info({ user: member }),
      client.auth.test(),
    ])
    const isColleague =
      user?.team_id === team_id || (!!enterprise_id && user?.enterprise_user?.enterprise_id === enterprise_id)
    const isVouchedFor = isColleague && !user?.deleted && !user?.is_bot && user?.is_email_confirmed !== false
    const email = isVouchedFor ? user?.profile?.email?.toLowerCase() : undefined
    found = people.filter((person) => email && person.email?.toLowerCase() === email && !givenId(person))
  }
  if (found.length === 1) return found[0] as Person
  throw new YesonceError(
    'forbidden',
    `yesonce cannot tell who you are. Ask an admin to put slack: ${member} on your entry, and on no other.`,
  )
}

/** A yes counts only if the card, drawn again now, is the same and still offers it. */
export async function decideInSlack(
  gateway: Gateway,
  { name, roles }: Person,
  { type, ticket, message }: Choice,
): Promise<void> {
  const { store } = gateway
  const caller: PersonCaller = { kind: 'person', name, roles, via: 'slack' }
  const action = await store.getAction(ticket.action_id)
  const now = action && (await actionMessage(gateway, action, { id: '', kind: 'request', seq: null }))
  const isSame = now?.card.fingerprint === ticket.fingerprint
  const isOffered = isSame && now.card.buttons.includes(type)
  // Anything else `decide` refuses itself, and logs.
  const couldCount =
    action?.digest === ticket.digest && (now?.expires_at !== undefined || action.status === 'approved')
  if (type !== 'reject' && couldCount && !isOffered) {
    await store.write(async (tx) => {
      const db = await tx.sql()
      await insertNotices(
        db,
        (await cardsOf(db, [action.id])).map((card) => refreshOf(card, tx.now)),
      )
    })
    if (action.status === 'approved')
      throw new YesonceError('not_pending', 'This action is already approved.')
    throw new YesonceError(
      'flags_unacknowledged',
      'This card is out of date. Read it again, here or in the inbox.',
    )
  }
  await decide(
    gateway,
    caller,
    ticket.action_id,
    { type, digest: ticket.digest, message },
    { shown: isSame ? now.card.shown : undefined },
  )
}
