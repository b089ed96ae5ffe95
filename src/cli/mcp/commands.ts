import type { Command } from 'commander'
import { type ConfigOption, command } from '../common.ts'

export interface BridgeOptions extends ConfigOption {
  url?: string
  for?: string
  tokenFile?: string
}

export interface AcceptOptions extends ConfigOption {
  dryRun?: true
  yes?: true
}

export function addCommands(program: Command): void {
  command(
    program,
    'mcp [server]',
    "Serve the gateway's tools, or one server's, over stdio. Needs an agent's YESONCE_TOKEN",
  )
    .option('--url <url>', 'the gateway (default: YESONCE_URL, or else the one in the configuration)')
    .option('--token-file <file>', "a file that holds the agent's token, instead of YESONCE_TOKEN")
    .option('--for <person>', 'the person on whose behalf the agent acts')
    .action(async (server: string | undefined, options: BridgeOptions) => {
      await (await import('./bridge.ts')).runBridge(server, options)
    })
  command(
    program,
    'accept <server>',
    "Show how an MCP server's tools have changed, and pin them as they are now",
  )
    .option('--dry-run', 'only show the changes')
    .option('--yes', 'do not ask, even in a terminal')
    .action(async (server: string, options: AcceptOptions) => {
      await (await import('./accept.ts')).runAccept(server, options)
    })
}
