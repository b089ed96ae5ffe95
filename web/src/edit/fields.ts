import type { Json, JsonObject } from '../../../src/contract/json.ts'
import { formatJson, parseExactJson } from '../lib/json.ts'

export interface FormField {
  name: string
  kind: 'text' | 'number' | 'choice' | 'json'
  required: boolean
  description: string | undefined
  choices: Json[]
  /** The argument as the control shows it; empty if absent. */
  initial: string
}

/** What the reviewer typed, for the fields that they touched. */
export type Drafts = ReadonlyMap<string, string>

function objectOf(value: Json | undefined): JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {}
}

function fieldOf(name: string, schema: JsonObject, value: Json | undefined, required: boolean): FormField {
  const type = value === undefined ? schema.type : typeof value
  const choices = Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : []
  const numeric = type === 'number' || type === 'integer'
  const kind = choices.length > 0 ? 'choice' : type === 'string' ? 'text' : numeric ? 'number' : 'json'
  const description = typeof schema.description === 'string' ? schema.description : undefined
  const initial = value === undefined ? '' : kind === 'text' ? String(value) : formatJson(value)
  return { name, kind, required, description, choices, initial }
}

/** One field for each argument given, then for each other that the schema knows. */
export function fieldsOf(schema: JsonObject, args: JsonObject): FormField[] {
  const properties = new Map(Object.entries(objectOf(schema.properties)))
  const given = new Map(Object.entries(args))
  const required = Array.isArray(schema.required) ? schema.required : []
  return [...new Set([...given.keys(), ...properties.keys()])].map((name) =>
    fieldOf(name, objectOf(properties.get(name)), given.get(name), required.includes(name)),
  )
}

export interface Reading {
  arguments: JsonObject
  errors: ReadonlyMap<string, string>
}

/** Untouched arguments pass as they are: a browser's fields would change their line endings. */
export function applyDrafts(args: JsonObject, fields: readonly FormField[], drafts: Drafts): Reading {
  const values = new Map(Object.entries(args))
  const errors = new Map<string, string>()
  for (const { name, kind, required, initial } of fields) {
    const draft = drafts.get(name)
    if (draft === undefined || draft === initial) continue
    if (draft === '' && !required) values.delete(name)
    else if (kind === 'text') values.set(name, draft)
    else if (kind === 'number' && !/^\s*-?(0|[1-9]\d*)(\.\d+)?\s*$/.test(draft)) {
      errors.set(name, 'Enter a number such as 1250.50, with a point and no separators.')
    } else {
      try {
        values.set(name, parseExactJson(draft) as Json)
      } catch (error) {
        errors.set(name, `${(error as Error).message}.`)
      }
    }
  }
  return { arguments: Object.fromEntries(values), errors }
}

/** The whole of the arguments, typed as JSON. An error is filed under the empty name. */
export function readJson(text: string): Reading {
  try {
    const value = parseExactJson(text) as Json
    if (objectOf(value) !== value) throw new SyntaxError('The arguments must be an object, in { }')
    return { arguments: value, errors: new Map() }
  } catch (error) {
    return { arguments: {}, errors: new Map([['', `${(error as Error).message}.`]]) }
  }
}
