import type { Command } from 'commander'
import { type ConfigOption, command, print, withRecords } from '../common.ts'

export function addCommands(program: Command): void {
  const channels = program
    .command('channels')
    .description('Set up and test Slack, email, Teams, Web Push and webhooks')

  command(channels, 'test [channel]', 'Send a test through each channel, or through one')
    .option('--to <person>', 'who gets the test on channels that reach people directly')
    .action(async (only: string | undefined, options: ConfigOption & { to?: string }) => {
      const { checkChannels } = await import('../../notify/channels/check.ts')
      const results = await withRecords(options, (records) => checkChannels(records, only, options.to))
      const width = Math.max(...results.map(({ name }) => name.length))
      for (const { name, ok, text } of results)
        await print(`${name.padEnd(width)}  ${ok ? 'ok    ' : 'FAILED'}  ${text}`)
      const failed = results.filter(({ ok }) => !ok).map(({ name }) => name)
      if (failed.length > 0) throw new Error(`These channels do not work: ${failed.join(', ')}.`)
    })

  command(channels, 'manifest', "Print the Slack app's manifest, for Socket Mode unless --http is given")
    .option('--http <channel>', 'have Slack post clicks to this channel at public_url')
    .action(async ({ config, http }: ConfigOption & { http?: string }) => {
      const { slackManifest } = await import('../../notify/channels/slack/manifest.ts')
      const base = http && (await import('../../config/load.ts')).loadConfig(config).publicUrl
      if (base && !base.startsWith('https://'))
        throw new Error('Slack posts only to https. Set public_url, or use Socket Mode.')
      const url = http ? `${base}/v1/channels/${encodeURIComponent(http)}/slack` : undefined
      await print(JSON.stringify(slackManifest(url), null, 2))
    })
}
