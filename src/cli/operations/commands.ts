import { type Command, Option } from 'commander'
import { type ConfigOption, command, print, withRecords } from '../common.ts'

export function addCommands(program: Command): void {
  command(program, 'serve', 'Run the gateway and the inbox. SIGHUP reloads, SIGTERM drains')
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'))
    .action(async (options: ConfigOption & { logLevel: string }) => {
      await (await import('./serve.ts')).runServe(options.config, options.logLevel)
    })

  command(
    program,
    'backup <file>',
    'Copy the database to a new file, whether or not the gateway runs',
  ).action(async (file: string, options: ConfigOption) => {
    const { backUp } = await import('../../gateway/backup.ts')
    await withRecords(options, (records) => backUp(records, file))
    await print(
      `Wrote ${file}. The configuration, the secrets and the audit key are not in it: keep those too.`,
    )
  })

  command(program, 'restore [file]', 'Restore a backup, with every node stopped')
    .option('--in-place', 'the database was already taken back in time by other means')
    .action(async (file: string | undefined, options: ConfigOption & { inPlace?: true }) => {
      if ((file === undefined) === (options.inPlace === undefined))
        throw new Error('Give either a backup file or --in-place.')
      const { markRestored, restoreBackup } = await import('../../gateway/backup.ts')
      const { loadConfig } = await import('../../config/load.ts')
      if (file !== undefined) await restoreBackup(loadConfig(options.config), file)
      await withRecords(options, markRestored)
      await print(
        'Restored. The next `yesonce serve` ends every action that is open in it as outcome_unknown.',
      )
    })
}
