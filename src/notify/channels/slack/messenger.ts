import type { SettingsOf } from '../../../config/notify-schema.ts'
import type { Person } from '../../../core/people.ts'
import type { Records } from '../../../gateway/gateway.ts'
import type { Message } from '../../messages/message.ts'
import { DeliveryError, type Messenger } from '../channel.ts'
import { abridged, contentOf } from './blocks.ts'
import { clientOf, codeOf, failureOf } from './client.ts'

const REMEMBERED = 10 * 60_000
const TOO_LARGE = ['msg_blocks_too_long', 'msg_too_long', 'invalid_blocks']

async function inSomeSize<Answer>(
  message: Message,
  send: (content: ReturnType<typeof contentOf>) => Promise<Answer>,
): Promise<Answer> {
  try {
    return await send(contentOf(message))
  } catch (error) {
    if (!TOO_LARGE.includes(codeOf(error) ?? '')) throw error
    return send(contentOf(abridged(message)))
  }
}

export function openSlack(settings: SettingsOf<'slack'>, { loaded }: Records): Messenger {
  const client = clientOf(settings.bot_token, settings.api_url)
  const members = new Map<string, { id: string; until: number }>()

  async function memberIdOf({ name, email }: Person): Promise<string> {
    const given = loaded.config.people[name]?.slack
    if (given) return given
    if (!email)
      throw new DeliveryError(`${name} has neither email nor slack. Add one under people.`, {
        permanent: true,
      })
    const known = members.get(email)
    if (known && Date.now() < known.until) return known.id
    const id = (await client.users.lookupByEmail({ email })).user?.id as string
    members.set(email, { id, until: Date.now() + REMEMBERED })
    return id
  }

  return {
    async send(message, to) {
      try {
        const channel = to ? await memberIdOf(to) : (settings.channel as string)
        const quiet = { unfurl_links: false, unfurl_media: false, mrkdwn: false, parse: 'none' } as const
        const posted = await inSomeSize(message, (content) =>
          client.chat.postMessage({ channel, ...content, ...quiet }),
        )
        // A direct message is updated by its conversation's id, which only the answer gives.
        return `${posted.channel} ${posted.ts}`
      } catch (error) {
        throw failureOf(error)
      }
    },
    async update(ref, message) {
      const [channel, ts] = ref.split(' ') as [string, string]
      try {
        await inSomeSize(message, (content) => client.chat.update({ channel, ts, ...content, parse: 'none' }))
      } catch (error) {
        if (codeOf(error) !== 'message_not_found') throw failureOf(error)
      }
    },
    async check() {
      try {
        const { team } = await client.auth.test()
        // Asking for a socket's address tries the token. Connecting would take clicks from the gateway.
        if (settings.app_token) await clientOf(settings.app_token, settings.api_url).apps.connections.open()
        return `signed in to ${team}`
      } catch (error) {
        throw failureOf(error)
      }
    },
  }
}
