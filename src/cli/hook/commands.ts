import type { Command } from 'commander'
import { command, print } from '../common.ts'

interface Given {
  wait?: string
  gatedServer?: string[]
  onBehalfOf?: string
  evidence: boolean
}

function withHookOptions(command: Command): Command {
  return command
    .option('--wait <seconds>', 'how long a call waits for a person before it is denied (default: 570)')
    .option(
      '--gated-server <name>',
      'an MCP server that already goes through the gateway; repeatable (default: yesonce)',
      (name: string, names: string[] = []) => [...names, name],
    )
    .option('--on-behalf-of <person>', 'the requester')
    .option('--no-evidence', 'do not show reviewers the latest web and MCP results')
}

function flagsOf({ wait, gatedServer = [], onBehalfOf, evidence }: Given): string[] {
  return [
    ...(wait === undefined ? [] : [`--wait=${wait}`]),
    ...gatedServer.map((name) => `--gated-server=${name}`),
    ...(onBehalfOf === undefined ? [] : [`--on-behalf-of=${onBehalfOf}`]),
    ...(evidence ? [] : ['--no-evidence']),
  ]
}

export function addCommands(program: Command): void {
  const hook = program.command('hook').description("gate a coding agent's own tools, such as Bash and Write")

  // Listed for its help alone: the entry point runs it without loading this program.
  withHookOptions(hook.command('claude-code')).description(
    'the hook that Claude Code runs, with YESONCE_URL and YESONCE_TOKEN',
  )

  withHookOptions(command(hook, 'settings', "print the entry for Claude Code's settings.json")).action(
    async (given: Given) => {
      await print(JSON.stringify((await import('./settings.ts')).hookSettings(flagsOf(given)), null, 2))
    },
  )

  command(hook, 'policy', 'print a starter configuration for coding agents').action(async () => {
    await print((await import('./starter-policy.ts')).STARTER_POLICY)
  })
}
