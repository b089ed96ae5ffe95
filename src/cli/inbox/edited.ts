import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { diffArrays } from 'diff'
import { isJsonObject, type Json, type JsonObject } from '../../contract/json.ts'
import { valueAt } from '../../core/paths.ts'
import { parseStrictJson } from '../../core/strict-json.ts'
import { valueLines } from './card-text.ts'
import { inertJson, line } from './text.ts'

/** The gateway applies its own, lower limit. */
const NESTING = 512

function parseJson(text: string): Json {
  return parseStrictJson(text.trim(), { nesting: NESTING }).value as Json
}

export function parseArguments(text: string): JsonObject {
  const value = parseJson(text)
  if (!isJsonObject(value)) throw new Error('The arguments must be a JSON object, such as {"amount": 49}.')
  return value
}

/** A string stays a string, so that `order=1001` changes no type; anything else is read as JSON. */
export function withSettings(args: JsonObject, settings: readonly string[]): JsonObject {
  const edited = structuredClone(args)
  for (const setting of settings) {
    const [, path = '', text = ''] = /^([^=]+)=(.*)$/s.exec(setting) ?? []
    const old = valueAt(edited, path)
    if (old === undefined) {
      throw new Error(
        `--set ${line(setting)} names no argument. Write PATH=VALUE, or give all the arguments as JSON to add one.`,
      )
    }
    const dot = path.lastIndexOf('.')
    const parent = (dot < 0 ? edited : valueAt(edited, path.slice(0, dot))) as JsonObject
    parent[path.slice(dot + 1)] = typeof old === 'string' ? text : parseJson(text)
  }
  return edited
}

export function fromEditor(args: JsonObject): JsonObject {
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-'))
  const file = join(folder, 'arguments.json')
  try {
    writeFileSync(file, `${inertJson(JSON.stringify(args, null, 2))}\n`)
    const editor = process.env.VISUAL || process.env.EDITOR || 'vi'
    // As with git, the editor may be a command with options of its own.
    const { status } = spawnSync(`${editor} "${file}"`, { shell: true, stdio: 'inherit' })
    if (status !== 0) throw new Error(`The editor (${editor}) failed. Nothing was sent.`)
    return parseArguments(readFileSync(file, 'utf8'))
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** Every line of the new arguments, with what went and what came. */
export function changeLines(before: JsonObject, after: JsonObject): string[] {
  const [old, now] = [before, after].map((args) => valueLines(args).join('\n').split('\n')) as [
    string[],
    string[],
  ]
  const changes = diffArrays(old, now, { maxEditLength: 1000 }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ]
  return changes.flatMap(({ value, added, removed }) =>
    value.map((each) => (added ? '+' : removed ? '-' : ' ') + each.slice(1)),
  )
}
