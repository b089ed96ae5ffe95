import { Command } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import * as audit from './audit/commands.ts'
import * as config from './config/commands.ts'
import * as hook from './hook/commands.ts'
import * as identity from './identity/commands.ts'
import * as inbox from './inbox/commands.ts'
import * as mcp from './mcp/commands.ts'
import * as notify from './notify/commands.ts'
import * as operations from './operations/commands.ts'
import * as oversight from './oversight/commands.ts'

/** A command fails by throwing: the message goes to standard error and the exit code is 1. */
export async function runProgram(): Promise<void> {
  const program = new Command('yesonce').description(manifest.description).version(manifest.version)
  for (const area of [config, operations, identity, inbox, mcp, hook, audit, notify, oversight]) {
    area.addCommands(program)
  }
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1))
  try {
    await program.parseAsync()
  } catch (error) {
    console.error(error instanceof Error ? error.message : error)
    process.exitCode = 1
  }
}
