import type { Command } from 'commander'
import { command, print } from '../common.ts'

const WAIT = 'how long a call waits for a person before it is denied (default: 570)'

export function addCommands(program: Command): void {
  const hook = program.command('hook').description("gate a coding agent's own tools, such as Bash and Write")

  // Listed for its help alone: the entry point runs it without loading this program.
  hook
    .command('claude-code')
    .description('the hook that Claude Code runs, with YESONCE_URL and YESONCE_TOKEN')
    .option('--wait <seconds>', WAIT)
    .option('--gated-server <name>', 'an MCP server that already goes through the gateway (default: yesonce)')
    .option('--on-behalf-of <person>', 'the requester')
    .option('--no-evidence', 'do not show reviewers the latest web and MCP results')

  command(hook, 'settings', "print the entry for Claude Code's settings.json")
    .option('--wait <seconds>', WAIT)
    .action(async ({ wait }: { wait?: string }) => {
      await print(JSON.stringify((await import('./settings.ts')).hookSettings(wait), null, 2))
    })

  command(hook, 'policy', 'print a starter configuration for coding agents').action(async () => {
    await print((await import('./starter-policy.ts')).STARTER_POLICY)
  })
}
