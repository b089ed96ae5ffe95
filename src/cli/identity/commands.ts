import type { Command } from 'commander'
import type { Records } from '../../gateway/gateway.ts'
import { type ConfigOption, command, print, withRecords } from '../common.ts'

type Work = typeof import('./work.ts')

async function run(
  options: ConfigOption,
  task: (work: Work, records: Records) => Promise<string>,
): Promise<void> {
  const work = await import('./work.ts')
  await print(await withRecords(options, (records) => task(work, records)))
}

export function addCommands(program: Command): void {
  const token = program.command('token').description('Create, list and revoke tokens')
  command(token, 'create <name>', "Print a person's or an agent's new token")
    .option('--for <person>', "pin an agent's token to the person it acts for")
    .action((name: string, options: ConfigOption & { for?: string }) =>
      run(options, (work, records) => work.createToken(records, name, options.for)),
    )
  command(token, 'list', 'List the tokens by id').action((options: ConfigOption) =>
    run(options, (work, records) => work.tokenTable(records)),
  )
  command(token, 'revoke <id>', 'Revoke a token on every node, by its id or the token itself').action(
    (id: string, options: ConfigOption) => run(options, (work, records) => work.revoke(records, id)),
  )

  command(program, 'invite <person>', 'Print a one-time sign-in link').action(
    (name: string, options: ConfigOption) =>
      run(options, (work, records) => work.createSignInLink(records, name)),
  )
  command(program, 'sign-out <person>', "End a person's sessions and unused sign-in links").action(
    (name: string, options: ConfigOption) => run(options, (work, records) => work.signOut(records, name)),
  )

  const passkey = program.command('passkey').description('List and remove passkeys')
  command(passkey, 'list', "List everyone's passkeys").action((options: ConfigOption) =>
    run(options, (work, records) => work.passkeyTable(records)),
  )
  command(passkey, 'remove <id>', 'Remove a passkey, and end the sessions that it opened').action(
    (id: string, options: ConfigOption) => run(options, (work, records) => work.remove(records, id)),
  )
}
