import type { Command } from 'commander'
import { type ConfigOption, command, print } from '../common.ts'
import type { ExplainOptions } from './explain.ts'
import type { ImportOptions } from './from/draft.ts'

export function addCommands(program: Command): void {
  command(program, 'init', 'write a working configuration')
    .option('--from <file>', "import an MCP client's servers, or an OpenAPI document's operations")
    .option('--only <pattern...>', 'import only these servers or operations; * matches any text')
    .option('--rewrite', "point the client's file at the gateway, keeping a copy")
    .option('--base-url <url>', "the API's address, instead of the one in the OpenAPI document")
    .action(async ({ from, ...options }: ImportOptions & { from?: string }) => {
      if (from !== undefined) return (await import('./from/init-from.ts')).initFrom(from, options)
      if (options.only || options.rewrite || options.baseUrl)
        throw new Error('--only, --rewrite and --base-url need --from FILE.')
      await (await import('./init.ts')).init(options)
    })

  command(program, 'check', "validate the configuration, run its tests and list each tool's verdict")
    .option('--strict', 'fail on warnings and overdue reviews too')
    .action(async (options: ConfigOption & { strict?: true }) => {
      await (await import('./check.ts')).check(options)
    })

  command(
    program,
    'explain <tool> [arguments]',
    'show the verdict on a call and the rules behind it; nothing runs',
  )
    .option('--agent <name>', 'who calls (default: the first agent that is granted the tool)')
    .option('--on-behalf-of <person>', 'the requester')
    .option('--verified', "the agent's token is pinned to the requester")
    .option('--run-id <id>', 'the run that the call belongs to')
    .option('--untrusted', 'untrusted content has reached the run')
    .option('--now <time>', 'the time of the call, such as 2027-07-01T09:00:00Z')
    .option('--spent <limit=amount...>', 'what earlier calls have added to a limit')
    .option('--json', 'print JSON')
    .action(async (tool: string, args: string | undefined, options: ExplainOptions) => {
      await (await import('./explain.ts')).explain(tool, args ?? '{}', options)
    })

  command(program, 'schema', "print the configuration's JSON Schema, for editors").action(async () => {
    await print((await import('../../config/json-schema.ts')).configJsonSchema())
  })
}
