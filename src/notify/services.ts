import type { ChannelSettings } from '../config/notify-schema.ts'
import { every } from '../gateway/background.ts'
import type { Gateway, Service } from '../gateway/gateway.ts'
import { releaseLease } from '../store/notify/outbox.ts'
import { describeFailure } from './channels/channel.ts'
import { openChannel, withSecrets } from './channels/open.ts'
import { startDelivery } from './outbox/deliver.ts'
import { prune } from './outbox/prune.ts'
import { startRouting } from './routing/watch.ts'

const HOUR = 3_600_000

export async function startServices(gateway: Gateway): Promise<Service[]> {
  const { store, loaded } = gateway
  if (store.database.name === 'sqlite' && Object.keys(loaded.config.channels).length > 0) {
    // Only one node can serve this database, so whoever held a lease is gone.
    await store.write(async (tx) => releaseLease(await tx.sql(), undefined, tx.now))
  }
  return [
    await startRouting(gateway),
    keepChannels(gateway),
    every(gateway, 'pruning of notices', HOUR, () => prune(gateway)),
  ]
}

/** Runs the configured channels, and starts them anew after each reload. */
function keepChannels(gateway: Gateway): Service {
  const startAll = async (): Promise<Service[]> => {
    const channels = Object.entries(gateway.loaded.config.channels)
    return (
      await Promise.all(channels.map(([name, settings]) => startChannel(gateway, name, settings)))
    ).flat()
  }
  const stopAll = async (services: Service[]): Promise<void> => {
    await Promise.all(services.map((service) => service.stop()))
  }
  let running = startAll()
  const restart = (): void => {
    running = running.then(stopAll).then(startAll)
  }
  gateway.events.addEventListener('reload', restart)
  return {
    stop() {
      gateway.events.removeEventListener('reload', restart)
      return running.then(stopAll)
    },
  }
}

/** A channel that cannot be opened fails each notice with the reason, which the inbox then shows. */
async function startChannel(gateway: Gateway, name: string, settings: ChannelSettings): Promise<Service[]> {
  const { secrets, log } = gateway
  const opened = openChannel(gateway, settings, secrets)
  opened.catch((error) =>
    log.error({ channel: name, error: describeFailure(error, secrets) }, 'A channel cannot be used'),
  )
  const delivery = startDelivery(gateway, name, () => opened)
  if (!settings.slack?.app_token) return [delivery]
  const { startSocket } = await import('./channels/slack/socket.ts')
  return [delivery, startSocket(gateway, name, withSecrets(settings.slack, secrets))]
}
