import type { ChannelSettings } from '../../config/notify-schema.ts'
import { stringsIn, unknown } from '../../config/problems.ts'
import type { LoadedConfig, Secrets } from '../../config/schema.ts'
import { loadSecrets, secretsNamedIn } from '../../config/secrets.ts'
import type { Person } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import type { Records } from '../../gateway/gateway.ts'
import { directoryAt } from '../../gateway/settings.ts'
import { subscriptionsOf } from '../../store/notify/subscriptions.ts'
import { randomText } from '../../store/random.ts'
import { reachOf } from '../registry.ts'
import { describeFailure, TIMEOUT } from './channel.ts'
import { openChannel } from './open.ts'

export interface CheckResult {
  name: string
  ok: boolean
  text: string
}

/** Sends a test through each channel, or through `only`, past the outbox. Direct channels send only to `to`. */
export function checkChannels(
  records: Records,
  only: string | undefined,
  to: string | undefined,
): Promise<CheckResult[]> {
  const { store, loaded } = records
  const names = Object.keys(loaded.config.channels)
  if (names.length === 0) throw new Error('No channel is configured. Add one under channels.')
  if (only !== undefined && !names.includes(only)) throw new Error(unknown('channel', only, names))
  const directory = directoryAt(loaded, store.settings, store.now())
  if (to !== undefined && !directory.has(to)) throw new Error(unknown('person', to, directory.keys()))
  const chosen = Object.entries(loaded.config.channels).filter(([name]) => name === (only ?? name))
  return Promise.all(
    chosen.map(async ([name, settings]) => {
      let secrets: Secrets = new Map()
      try {
        secrets = secretsOf(loaded, settings)
        return {
          name,
          ok: true,
          text: await check(records, settings, secrets, to === undefined ? to : directory.get(to)),
        }
      } catch (error) {
        return { name, ok: false, text: describeFailure(error, secrets) }
      }
    }),
  )
}

/** Whoever tests a channel need not have the tools' secrets. */
function secretsOf(loaded: LoadedConfig, settings: ChannelSettings): Secrets {
  const used = [...stringsIn(settings, [])].flatMap(([, text]) => secretsNamedIn(text))
  const secrets = Object.fromEntries(
    Object.entries(loaded.config.secrets).filter(([name]) => used.includes(name)),
  )
  return loadSecrets({ ...loaded, config: { ...loaded.config, secrets } })
}

async function check(
  records: Records,
  settings: ChannelSettings,
  secrets: Secrets,
  to: Person | undefined,
): Promise<string> {
  const channel = await openChannel(records, settings, secrets)
  const signal = AbortSignal.timeout(TIMEOUT)
  const id = `msg_test${randomText(12)}`
  if ('post' in channel) {
    await channel.post(id, { type: 'channel.test', timestamp: timeText(Date.now()), data: {} }, signal)
    return 'posted a channel.test event'
  }
  const found = channel.check ? `${await channel.check(signal)}; ` : ''
  const isDirect = reachOf(settings) === 'people'
  if (isDirect && !to) return `${found}add --to PERSON to send a message`
  if (to && settings.push && (await subscriptionsOf(records.store.db, to.name)).length === 0) {
    return `${found}${to.name} has not turned on notifications on any device`
  }
  const words = {
    title: 'Test from yesonce',
    summary: 'This channel works',
    warnings: [],
    lines: ['There is nothing to decide.'],
  }
  const link = { path: '/', url: `${records.loaded.publicUrl}/`, label: 'Open the inbox' }
  await channel.send({ id, ...words, ...link }, isDirect ? to : undefined, signal)
  return `${found}sent a message${isDirect ? ` to ${to?.name}` : ''}`
}
