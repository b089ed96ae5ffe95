import type { Command } from 'commander'
import { type ConfigOption, command, print, withRecords } from '../common.ts'

export function addCommands(program: Command): void {
  const token = program.command('token').description('Create, list and revoke tokens')
  command(token, 'create <name>', "Print a person's or an agent's new token")
    .option('--for <person>', "pin an agent's token to the person it acts for")
    .action(async (name: string, options: ConfigOption & { for?: string }) => {
      const { createToken } = await import('../../identity/tokens.ts')
      await print(await withRecords(options, (records) => createToken(records, name, options.for)))
    })
}
