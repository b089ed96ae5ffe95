import { PLACEHOLDER } from '../core/template.ts'
import { DECLARED_KINDS, isPattern, kindsOf, matcherOf, reachesServer } from './entries.ts'
import { type Path, type Problem, stringsIn, suggest, unknown } from './problems.ts'
import type { Config } from './schema.ts'
import { secretsNamedIn } from './secrets.ts'
import type { ToolEntry } from './tool-schema.ts'

export const TOOL_NAME = /^[^\s\p{C}]{1,256}$/u

/** Each entry is one kind of tool, and what it names exists. */
export function* checkTools(config: Config): Generator<Problem> {
  const callerPatterns = Object.entries(config.tools)
    .filter(([name, entry]) => isPattern(name) && entry.caller)
    .map(([name]) => matcherOf(name))
  const exists = (name: string): boolean =>
    name in config.tools || reachesServer(config, name) || callerPatterns.some((matches) => matches(name))

  for (const [name, entry] of Object.entries(config.tools)) {
    const path = ['tools', name]
    const text = kindProblem(config, name, entry)
    if (text) yield { path, text }
    for (const list of ['rules', 'limits'] as const) yield* repeatedNames(entry[list], [...path, list])
    if (entry.undo && !exists(entry.undo.tool)) {
      yield {
        path: [...path, 'undo', 'tool'],
        text: unknown('tool', entry.undo.tool, Object.keys(config.tools)),
      }
    }
    yield* strayUndoPlaceholders(entry, [...path, 'undo', 'arguments'])
    if (entry.ask && entry.decisions?.some((type) => type === 'approve' || type === 'edit')) {
      yield {
        path: [...path, 'decisions'],
        text: 'An ask tool has nothing to run. Choose from: respond, reject.',
      }
    }
  }
}

function* strayUndoPlaceholders({ undo }: ToolEntry, from: Path): Generator<Problem> {
  for (const [path, value] of stringsIn(undo?.arguments, from)) {
    for (const [, name = ''] of value.matchAll(PLACEHOLDER)) {
      if (/^(args|result)(\.|$)/.test(name)) continue
      yield {
        path,
        text: `An undo is filled from the call and its result. Write {args.${name}} or {result.${name}}.`,
      }
    }
  }
}

function kindProblem(config: Config, name: string, entry: ToolEntry): string | undefined {
  const [kind, second] = kindsOf(entry)
  if (!TOOL_NAME.test(name)) return 'Expected a name of up to 256 characters, without spaces.'
  if (second) return `A tool has one kind. Keep either ${kind} or ${second}.`
  if (!kind) {
    if (reachesServer(config, name)) return undefined
    const add = isPattern(name) ? 'Add "caller: true"' : `Add one of ${DECLARED_KINDS.join(', ')}`
    const [server = '', tool] = name.split('__')
    return tool === undefined
      ? `This tool has no kind. ${add}, or name it SERVER__TOOL after one of servers.`
      : `This tool has no kind, and no server is named "${server}". ${suggest(server, Object.keys(config.servers))}`
  }
  if (isPattern(name)) {
    return kind === 'caller' ? undefined : `A pattern cannot be of kind ${kind}. Give the tool its full name.`
  }
  if (reachesServer(config, name))
    return `This name belongs to a server's tool. Remove ${kind}, or rename it.`
  return undefined
}

function* repeatedNames(list: readonly { name: string }[], path: Path): Generator<Problem> {
  const seen = new Set<string>()
  for (const [index, { name }] of list.entries()) {
    if (seen.has(name)) yield { path: [...path, index, 'name'], text: `"${name}" is used twice. Rename one.` }
    seen.add(name)
  }
}

/** Every secret that the file uses is defined. Prose, rules and schemas are not searched. */
export function* checkSecretNames(config: Config): Generator<Problem> {
  const { tools, tests, secrets, database, ...sections } = config
  const uses = [...stringsIn(sections, [])]
  for (const [name, { http, process, proxy }] of Object.entries(tools)) {
    const filled = { http: { headers: http?.headers, auth: http?.auth }, process: { env: process?.env } }
    uses.push(...stringsIn(filled, ['tools', name]))
    for (const [path, secret] of stringsIn(proxy?.secrets, ['tools', name, 'proxy', 'secrets'])) {
      if (!(secret in secrets)) yield { path, text: unknown('secret', secret, Object.keys(secrets)) }
    }
  }
  for (const [path, text] of uses) {
    for (const name of secretsNamedIn(text)) {
      if (!(name in secrets)) yield { path, text: unknown('secret', name, Object.keys(secrets)) }
    }
  }
  if (database.startsWith('secret:') || secretsNamedIn(database).some((name) => name in secrets)) {
    yield { path: ['database'], text: 'Secrets are not filled in here. Put the password in PGPASSWORD.' }
  }
}
