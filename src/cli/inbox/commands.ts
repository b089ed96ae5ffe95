import type { Command } from 'commander'
import { type ConfigOption, command } from '../common.ts'

export interface Options extends ConfigOption {
  url?: string
  json?: boolean
}

/** A command that acts as the person whose token is in `YESONCE_TOKEN`. */
function remote(program: Command, usage: string, description: string): Command {
  return command(program, usage, description)
    .option('--url <url>', 'the gateway (default: YESONCE_URL, or else from the configuration)')
    .option('--json', "print the gateway's answer as JSON")
}

function deciding(program: Command, usage: string, description: string): Command {
  return remote(program, usage, description)
    .option('--digest <digest>', 'the digest that `show` printed; required without a terminal')
    .option('--acknowledge <flags>', 'the ids of the flags you have read, separated by commas')
    .option('-m, --message <text>', 'a note for the agent and the log')
    .option('--wait <seconds>', 'how long to wait for the receipt', '30')
}

function paged(listing: Command): Command {
  return listing
    .option('--limit <count>', 'at most this many', '50')
    .option('--cursor <cursor>', 'the next page')
}

/** Loads a command's work only when it runs. */
function lazy<Name extends string>(
  load: () => Promise<Record<Name, (...args: never[]) => Promise<void>>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]))
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

const REASON = ['-m, --message <text>', 'why, for the log'] as const

export function addCommands(program: Command): void {
  const read = (): Promise<typeof import('./read.ts')> => import('./read.ts')
  const decide = (): Promise<typeof import('./decide.ts')> => import('./decide.ts')
  const routing = (): Promise<typeof import('./routing.ts')> => import('./routing.ts')
  const steer = (): Promise<typeof import('./steer.ts')> => import('./steer.ts')

  program.commandsGroup('Deciding (as the person in YESONCE_TOKEN):')
  paged(remote(program, 'inbox', 'list what waits for you, soonest expiry first'))
    .option('--all', 'also what you may see but not decide')
    .option('--tool <name>', 'only this tool')
    .option('--agent <name>', 'only this agent')
    .action(lazy(read, 'inbox'))
  remote(program, 'show <id>', "show a request's card").action(lazy(read, 'show'))
  deciding(program, 'approve <id>', 'approve exactly the call that was shown').action(lazy(decide, 'approve'))
  deciding(
    program,
    'edit <id> [arguments]',
    'approve with other arguments: a JSON object, or else in $EDITOR',
  )
    .option('--set <path=value>', 'change one argument, such as amount=49; may be repeated', collect)
    .option('--dry-run', 'show the changes and the new verdict, and send nothing')
    .action(lazy(decide, 'edit'))
  remote(program, 'reject <ids...>', 'reject one request or many')
    .option('-m, --message <text>', 'why, for the agent')
    .option('--digest <digest>', 'only if the request is still as shown')
    .action(lazy(decide, 'reject'))
  remote(program, 'respond <id> <answer>', "answer an agent's question")
    .option('--digest <digest>', 'only if the question is still as shown')
    .action(lazy(decide, 'respond'))
  remote(program, 'pass-up <id>', 'bring in the next escalation step, or your manager')
    .requiredOption('-m, --message <text>', 'what they should know')
    .action(lazy(routing, 'passUp'))
  remote(program, 'away', 'send your turns to a delegate, or to the others')
    .option('--until <when>', 'a duration such as 5d, or a time such as 2027-07-01T09:00:00Z')
    .option('--delegate <person>', 'who gets your turns, where they may decide')
    .option('--status', 'only say whether you are away')
    .action(lazy(routing, 'away'))
  remote(program, 'back', 'take your turns again').action(lazy(routing, 'back'))

  program.commandsGroup('Supervising (as the person in YESONCE_TOKEN):')
  for (const [name, description] of [
    ['pause', 'deny new calls and hold approved ones'],
    ['resume', 'lift a pause'],
  ] as const) {
    remote(program, name, description)
      .option('--tool <name>', 'of one tool')
      .option('--agent <name>', 'of one agent')
      .option('--all', 'of everything')
      .option(...REASON)
      .action(lazy(steer, name))
  }
  remote(program, 'approve-each <tool>', 'make every call of a tool wait for a yes')
    .option('--off', 'go back to the configuration')
    .option(...REASON)
    .action(lazy(steer, 'approveEach'))
  remote(program, 'suspend <person>', 'stop a person deciding, and void their open votes')
    .option('--off', 'lift the suspension')
    .option(...REASON)
    .action(lazy(steer, 'suspend'))
  remote(program, 'switches', 'list the pauses, suspensions and other switches that are on').action(
    lazy(steer, 'switches'),
  )
  paged(remote(program, 'runs [id]', "list runs, or show one run's trace"))
    .option('--agent <name>', "the run's agent")
    .action(lazy(read, 'runs'))
  remote(program, 'stop <run>', 'end a run: its open calls are never made')
    .option('--agent <name>', "the run's agent")
    .option(...REASON)
    .action(lazy(steer, 'stop'))
  paged(remote(program, 'queue', 'list calls to review and unknown outcomes to settle'))
    .option('--flagged', 'list what reviewers flagged instead')
    .action(lazy(read, 'queue'))
  remote(program, 'review <id> <fine|flag>', 'review a call that has run')
    .option(...REASON)
    .action(lazy(steer, 'review'))
  remote(program, 'settle <id> <executed|failed>', 'say what became of an unknown outcome')
    .requiredOption('-m, --message <text>', 'how you know')
    .action(lazy(steer, 'settle'))
  remote(program, 'undo <id>', "propose the tool's undo call through the gate").action(lazy(steer, 'undo'))
  program.commandsGroup('Commands:')
}
