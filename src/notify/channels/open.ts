import type { ChannelSettings, SettingsOf } from '../../config/notify-schema.ts'
import type { Secrets } from '../../config/schema.ts'
import { fillSecrets } from '../../config/secrets.ts'
import type { Records } from '../../gateway/gateway.ts'
import type { Channel } from './channel.ts'

export function withSecrets<Settings extends object>(settings: Settings, secrets: Secrets): Settings {
  const filled = Object.entries(settings).map(([key, value]) => [
    key,
    typeof value === 'string' && value.startsWith('secret:') ? fillSecrets(value, secrets).trim() : value,
  ])
  return Object.fromEntries(filled)
}

/** Loads only the library that this kind of channel needs. It connects to nothing. */
export async function openChannel(
  records: Records,
  settings: ChannelSettings,
  secrets: Secrets,
): Promise<Channel> {
  const { slack, email, teams, push, webhook } = settings
  if (slack) return (await import('./slack/messenger.ts')).openSlack(withSecrets(slack, secrets), records)
  if (email) return (await import('./email.ts')).openEmail(withSecrets(email, secrets))
  if (teams) return (await import('./teams.ts')).openTeams(withSecrets(teams, secrets))
  if (push) return (await import('./push.ts')).openPush(withSecrets(push, secrets), records)
  return (await import('./webhook.ts')).openWebhook(withSecrets(webhook as SettingsOf<'webhook'>, secrets))
}
