import { type Command, Option } from 'commander'
import { type ConfigOption, command } from '../common.ts'

export function addCommands(program: Command): void {
  command(program, 'serve', 'Run the gateway and the inbox. SIGHUP reloads, SIGTERM drains')
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'))
    .action(async (options: ConfigOption & { logLevel: string }) => {
      await (await import('./serve.ts')).runServe(options.config, options.logLevel)
    })
}
