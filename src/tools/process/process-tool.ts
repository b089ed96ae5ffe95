import { resolve } from 'node:path'
import type { ToolEntry } from '../../config/tool-schema.ts'
import type { JsonObject } from '../../contract/json.ts'
import { type Mechanics, type ToolContext, withSecrets } from '../context.ts'
import { objectionTo, Refusal } from '../objection.ts'
import { fill, parseTemplate, schemaOfPlaceholders, type Template } from '../placeholders.ts'
import { runProcess } from './run.ts'

/** Linux refuses a longer argument. */
const LONGEST_WORD = 128 * 1024 - 1

function wordOf(template: Template, args: JsonObject): string {
  const word = fill(template, args)
  const [path] = template.paths
  if (path === undefined) return word
  if (word.startsWith('-') && /^-*$/.test(template.literals[0] as string)) {
    throw new Refusal('invalid', `The argument "${path}" would become an option: it cannot start with "-".`)
  }
  if (word.includes('\0') || !word.isWellFormed() || Buffer.byteLength(word) > LONGEST_WORD) {
    throw new Refusal(
      'invalid',
      `The argument "${path}" goes on a command line, so it must be Unicode text under 128 KiB with no NUL.`,
    )
  }
  return word
}

export function processTool(entry: NonNullable<ToolEntry['process']>, context: ToolContext): Mechanics {
  const templates = entry.command.map(parseTemplate)
  const cwd = resolve(context.folder, entry.cwd ?? '.')
  const env = withSecrets(entry.env, context.secrets)
  const commandOf = (args: JsonObject): string[] => templates.map((template) => wordOf(template, args))

  return {
    inputSchema: schemaOfPlaceholders(templates.flatMap(({ paths }) => paths)),
    isIdempotent: () => false,
    vet: (args) => objectionTo(() => commandOf(args)),
    preview: (args) => ({
      kind: 'process',
      command: commandOf(args),
      cwd,
      env: entry.env,
      stdin: JSON.stringify(args),
    }),
    send: ({ arguments: args, timeout }) =>
      runProcess({ command: commandOf(args), cwd, env }, JSON.stringify(args), timeout, context),
  }
}
